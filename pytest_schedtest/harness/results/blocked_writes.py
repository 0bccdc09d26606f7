"""Finds the writes that a shared cluster refused, and that a bare control plane would have allowed."""

import re

from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.errors import UnsupportedError
from pytest_schedtest.harness.results.finding import describe_call
from pytest_schedtest.harness.state.event_log import EventLog
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.objects import name_of
from pytest_schedtest.proxy.transport.calls import Call

# The API server tells these refusals from others only in its message.
_QUOTA_REFUSAL = re.compile(r"is forbidden: (?:exceeded|failed) quota: ([-.\w]+)")
_POLICY_REFUSAL = re.compile(r'admission webhook "|failed calling webhook "|ValidatingAdmissionPolicy \'')


def require_writes_allowed(cluster: ClusterContext, state: ScenarioState) -> None:
    """Raises UnsupportedError if a shared cluster's protection, policy or quota refused a component."""
    # The component can't be blamed for what followed from such a refusal.
    is_shared = bool(cluster.ownership and cluster.ownership.strict)
    for call in state.history.calls:
        is_blocked = call.is_blocked or (is_shared and _is_refused_by_policy(call, state.log))
        if is_blocked and not call.is_event_or_lease:
            request = describe_call(call, state.namespaces)
            raise UnsupportedError(f"it needs a write that this cluster can't allow: {request}")


def _is_refused_by_policy(call: Call, log: EventLog) -> bool:
    """Whether an admission rule refused the request, or a quota that the scenario did not create."""
    if found := _QUOTA_REFUSAL.search(call.remark):
        quotas = (c.new for c in log.changes if c.new and c.resource_id == ("", "resourcequotas"))
        return found[1] not in map(name_of, quotas)
    return bool(_POLICY_REFUSAL.search(call.remark)) and not call.took_effect
