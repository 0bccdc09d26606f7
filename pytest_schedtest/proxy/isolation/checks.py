"""Decides which requests the proxy refuses on a shared cluster. Each check raises ApiError."""

from urllib.parse import unquote

from pytest_schedtest.cluster.ownership import ISOLATED_KINDS, OwnershipPolicy
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.proxy.transport.messages import api_error, block


def not_found(call: Call) -> ApiError:
    return api_error(404, f'{call.resource} "{call.name}" not found')


def check_path(call: Call) -> None:
    if {".", ".."} & set(unquote(call.path).split("/")):
        raise block(call, "its path has a dot segment")


async def check_write(ownership: OwnershipPolicy, call: Call, stored: Obj | None) -> None:
    """Raises ApiError if the run may not write the object that the request names."""
    # `stored` is that object. It is None if absent, and may be None for an object in the run's namespaces.
    foreign = f"{'/'.join(filter(None, [call.resource or call.path, *call.key]))} is not this run's"
    if stored and ownership.protects(call.resource_id, stored):
        raise block(call, foreign)
    if call.is_bind:
        binding = {"kind": "Binding", "metadata": {}, "target": {"name": call.node}}
        await check_object(ownership, call, binding)
    deletes_hidden = call.verb == "deletecollection" and call.resource_id in ISOLATED_KINDS
    if stored or call.namespace in ownership.namespaces or not (ownership.strict or deletes_hidden):
        return
    is_upsert = call.name and call.verb in ("patch", "update")
    may_create = not call.subresource and (call.verb == "create" or is_upsert)
    if call.name and not may_create:
        raise not_found(call)
    # The run may create cluster-scoped objects. In a namespace of somebody else, it may create only Leases.
    if not (call.resource and may_create) or (call.namespace and call.resource != "leases"):
        raise block(call, foreign)


async def check_object(ownership: OwnershipPolicy, call: Call, obj: Obj) -> None:
    """Raises ApiError if writing `obj` would affect the other users of a shared cluster."""
    if reason := await ownership.objection(obj):
        raise block(call, reason)
