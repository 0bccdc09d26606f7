"""Judging the requests that RBAC refused to a component under its own account."""

import math
from typing import TYPE_CHECKING

from pytest_schedtest.harness.errors import Violation
from pytest_schedtest.harness.wording import some
from pytest_schedtest.kube.resources import ACCOUNTS, CLUSTER_ROLES
from pytest_schedtest.proxy.transport.calls import Call

if TYPE_CHECKING:
    from pytest_schedtest.harness.run import Run

_REVIEWS = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
_MOST_NAMED = 10


async def find_denials(run: "Run") -> list[Violation]:
    """A permission that came a moment late is no defect, and nor is one that was taken away on purpose."""
    violations = []
    withdrawn = _first_withdrawal(run)
    for component in [*run.stage.components.values(), *run.deployed.components.values()]:
        account = component.spec.service_account
        calls = [
            call
            for call in component.denied()
            if call.began < withdrawn and await _stands(run, call, account)
        ]
        if calls:
            lack = f"{component.name} may not {some((_wanted(call) for call in calls), _MOST_NAMED)}"
            violation = Violation(
                lack,
                expected="no request refused for want of a permission (invariant no-forbidden)",
                happened=f"{lack}; add that to the roles of the ServiceAccount {account}. "
                f"The API server answered 403: {' '.join(calls[0].remark.split())}",
                about=[call.key for call in calls],
            )
            violations.append(violation)
    return violations


def _first_withdrawal(run: "Run") -> float:
    def grants(resource_id: tuple[str, str]) -> bool:
        return resource_id[0] == CLUSTER_ROLES.group or resource_id == ACCOUNTS.id

    if any(map(grants, run.writer.altered)):
        return run.record.began  # The scenario's own doing.
    writes = (call for call in run.history.writes if grants(call.resource_id))
    return min((call.began for call in writes if call.verb == "delete"), default=math.inf)


async def _stands(run: "Run", call: Call, account: str) -> bool:
    if call.is_escalation:
        return True  # No review can ask about it.
    namespace, _, name = account.partition("/")
    attributes = {
        key: getattr(call, key) for key in ("verb", "group", "resource", "subresource", "namespace")
    }
    attributes["name"] = call.name if call.verb != "create" or call.subresource else ""
    spec = {
        "user": f"system:serviceaccount:{namespace}:{name}",
        "groups": ["system:authenticated", "system:serviceaccounts", f"system:serviceaccounts:{namespace}"],
        **(
            {"resourceAttributes": attributes}
            if call.resource
            else {"nonResourceAttributes": {"verb": call.verb, "path": call.path}}
        ),
    }
    return not (await run.site.client.call("POST", _REVIEWS, {"spec": spec}))["status"]["allowed"]


def _wanted(call: Call) -> str:
    resource = ".".join(filter(None, [call.resource, call.group]))
    path = "/".join(filter(None, [resource, call.subresource])) or call.path
    return f"escalate or bind {path}" if call.is_escalation else f"{call.verb} {path}"
