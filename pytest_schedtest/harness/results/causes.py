"""Finds what a failure may have in common with other tests' failures: above all, the scheduler's reason."""

from contextlib import suppress

from pytest_schedtest.harness.checks.monitor import UnmetConditions
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.errors import Failure, Invariant, Violation
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.objects import Obj, dig, key_of, uid_of, version_of
from pytest_schedtest.kube.resources import EVENTS
from pytest_schedtest.proxy.transport.calls import refusal_of

_NO_CONDITION = "the scheduler neither bound a pod nor wrote PodScheduled=False on it"


async def find_cause(cluster: ClusterContext, state: ScenarioState, failure: Failure) -> str:
    """Returns a text that is not particular to the scenario, or "" if there is none."""
    if isinstance(failure, Violation):
        is_general = failure.invariant in (Invariant.NO_CRASH, Invariant.NO_FORBIDDEN)
        return failure.happened if is_general else ""
    if not (isinstance(failure, UnmetConditions) and failure.timed_out):
        return ""
    waiting = [pod for pod in state.pods.values() if state.is_waiting(pod) and not state.is_held(pod)]
    if all(condition.is_ == "unschedulable" for condition in failure.conditions):
        is_silent = any(key_of(pod) in failure.about and not refusal_of(pod) for pod in waiting)
        return _NO_CONDITION if is_silent else ""
    # A check may be about a victim, while the reason is on the pod that should have preempted it.
    keys = failure.awaited or failure.about
    pod = max(waiting, key=lambda pod: (key_of(pod) in keys, pod["spec"].get("priority", 0)), default=None)
    return await reason_for_waiting(cluster, pod) if pod else ""


async def reason_for_waiting(cluster: ClusterContext, pod: Obj) -> str:
    """Returns the whole reason in the pod's PodScheduled=False, or else in its newest warning Event."""
    said = refusal_of(pod)
    if not said.get("message"):
        with suppress(KubeError):
            events, _ = await cluster.client.read_all(EVENTS, key_of(pod)[0])
            own = (one for one in events if dig(one, "involvedObject", "uid") == uid_of(pod))
            said = max((one for one in own if one.get("type") == "Warning"), key=version_of, default=said)
    return " ".join(": ".join(filter(None, map(said.get, ("reason", "message")))).split())
