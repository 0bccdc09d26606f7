"""The requests that the proxy refuses on a shared cluster."""

from urllib.parse import unquote

from pytest_schedtest.cluster.shared.ownership import KINDS, OwnershipPolicy
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.proxy.calls import Call
from pytest_schedtest.proxy.faults import status_object


def error(status: int, message: str) -> ApiError:
    return ApiError(status, status_object(status, message))


def absent(call: Call) -> ApiError:
    return error(404, f'{call.resource} "{call.name}" not found')


def refusal(call: Call, reason: str) -> ApiError:
    call.is_blocked, call.fault = True, "refused by schedtest"
    return error(403, f"schedtest refused this request: {reason}")


def check_path(call: Call) -> None:
    if {".", ".."} & set(unquote(call.path).split("/")):
        raise refusal(call, "its path has a dot segment")


async def check_write(ownership: OwnershipPolicy, call: Call, stored: Obj | None) -> None:
    """`stored` is what it names, if that exists. It may be left unread inside the run's namespaces."""
    foreign = f"{'/'.join(filter(None, [call.resource or call.path, *call.key]))} is not this run's"
    if stored and ownership.protects(call.resource_id, stored):
        raise refusal(call, foreign)
    if call.is_bind:
        await check_object(
            ownership, call, {"kind": "Binding", "metadata": {}, "target": {"name": call.node}}
        )
    is_sweeping = call.verb == "deletecollection" and call.resource_id in KINDS
    if stored or call.namespace in ownership.namespaces or not (ownership.strict or is_sweeping):
        return
    may_create = not call.subresource and (
        call.verb == "create" or (call.name and call.verb in ("patch", "update"))
    )
    if call.name and not may_create:
        raise absent(call)
    # A new object is the run's, but not in another's namespace. A scheduler's new Lease may be anywhere.
    if not (call.resource and may_create) or (call.namespace and call.resource != "leases"):
        raise refusal(call, foreign)


async def check_object(ownership: OwnershipPolicy, call: Call, obj: Obj) -> None:
    """For an object as the request would leave it."""
    if reason := await ownership.objection(obj):
        raise refusal(call, reason)
