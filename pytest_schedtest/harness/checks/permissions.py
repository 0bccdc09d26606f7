"""The invariant `no-forbidden`: RBAC refuses no request of a component that has its own ServiceAccount."""

import math

from pytest_schedtest.harness.model.errors import Invariant, Violation
from pytest_schedtest.harness.model.formatting import first_few
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.resources import ACCOUNTS, CLUSTER_ROLES
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.target.component import Component

_REVIEWS = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
_MOST_NAMED = 10


async def find_denials(client: Client, components: list[Component], state: ScenarioState) -> list[Violation]:
    """Returns a violation for each component that RBAC denies, ignoring late or withdrawn permissions."""
    violations = []
    withdrawn = _first_withdrawal(state)
    for component in components:
        account = component.spec.service_account
        early = [call for call in component.denied() if call.began < withdrawn]
        if calls := [call for call in early if await _is_still_denied(client, call, account)]:
            lack = f"{component.name} may not {first_few(map(_describe_permission, calls), _MOST_NAMED)}"
            violation = Violation(
                lack,
                expected="no request refused for want of a permission (invariant no-forbidden)",
                happened=f"{lack}; add that to the roles of the ServiceAccount {account}. "
                f"The API server answered 403: {' '.join(calls[0].remark.split())}",
                about=[call.key for call in calls],
                invariant=Invariant.NO_FORBIDDEN,
            )
            violations.append(violation)
    return violations


def _first_withdrawal(state: ScenarioState) -> float:
    """Returns when the scenario or a component may first have taken a permission away."""

    def grants(resource_id: tuple[str, str]) -> bool:
        return resource_id[0] == CLUSTER_ROLES.group or resource_id == ACCOUNTS.id

    if any(map(grants, state.writer.altered)):
        return state.log.began
    writes = (call for call in state.history.writes if grants(call.resource_id))
    return min((call.began for call in writes if call.verb == "delete"), default=math.inf)


async def _is_still_denied(client: Client, call: Call, account: str) -> bool:
    if call.is_escalation:
        return True  # A SubjectAccessReview can't ask about an escalation.
    namespace, _, name = account.partition("/")
    spec: Obj = {
        "user": f"system:serviceaccount:{namespace}:{name}",
        "groups": ["system:authenticated", "system:serviceaccounts", f"system:serviceaccounts:{namespace}"],
    }
    if call.resource:
        spec["resourceAttributes"] = {
            **{key: getattr(call, key) for key in ("verb", "group", "resource", "subresource", "namespace")},
            "name": call.name if call.verb != "create" or call.subresource else "",
        }
    else:
        spec["nonResourceAttributes"] = {"verb": call.verb, "path": call.path}
    return not (await client.call("POST", _REVIEWS, {"spec": spec}))["status"]["allowed"]


def _describe_permission(call: Call) -> str:
    resource = ".".join(filter(None, [call.resource, call.group]))
    path = "/".join(filter(None, [resource, call.subresource])) or call.path
    return f"escalate or bind {path}" if call.is_escalation else f"{call.verb} {path}"
