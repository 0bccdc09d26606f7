"""Restarts the scheduler to find out whether it missed an event or really refuses a pod."""

from collections.abc import Collection

from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.errors import Failure
from pytest_schedtest.harness.model.formatting import first_few
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.harness.state.waiter import Waiter
from pytest_schedtest.kube.objects import Key, name_of
from pytest_schedtest.kube.pods import node_of


async def diagnose(
    cluster: ClusterContext,
    installed: InstalledTarget,
    state: ScenarioState,
    waiter: Waiter,
    awaited: Collection[Key],
) -> str:
    """Restarts the scheduler without faults, and describes whether it then binds the `awaited` pods."""
    helpers = [installed.components[name] for name in sorted(installed.pod_path.controllers)]
    schedulers, history = [*installed.schedulers(), *helpers], state.history
    if not schedulers or not all(component.running for component in schedulers):
        return "not tried, since the scheduler was not running"
    if late := first_few(key[1] for key in awaited if state.has_node(key)):
        return f"not tried: pod {late} was bound just after the deadline; see --schedtest-timeout-scale"
    had_faults = bool(history.held()) or any(fault.armed and fault.fired for fault in history.faults)
    for component in schedulers:
        await component.stop()
    cluster.proxy.record(None)  # This releases the faults.
    cluster.proxy.record(history)
    for component in schedulers:
        await installed.start(component)
    try:
        await waiter.until(lambda: any(map(state.has_node, awaited)))
    except Failure as failure:
        return f"the restarted scheduler failed too: {failure.happened}"
    return _what_the_restart_shows(state, awaited, had_faults=had_faults)


def _what_the_restart_shows(state: ScenarioState, awaited: Collection[Key], *, had_faults: bool) -> str:
    pods = [state.pods[key] for key in awaited if key in state.pods]
    if bound := first_few(f"{name_of(pod)} to {node_of(pod)}" for pod in pods if node_of(pod)):
        did = f"a restarted scheduler bound pod {bound}"
        if had_faults:
            return f"{did}, but the scenario's faults were lifted for it"
        if state.target.retry_period:  # It needs no wake-up.
            return f"{did}: the first process had lost the pod or miscounted"
        return f"{did}: the pod fits, so a wake-up or a retry was lost"
    reason = "it refuses the pod, however often it tries"
    if any(map(state.is_held, pods)):
        reason = "it is held, and waits for a permit"
    elif not all(map(state.is_waiting, pods)):
        reason = "it is gated, or another scheduler's"
    return f"a restarted scheduler did not bind pod {first_few(key[1] for key in awaited)} either: {reason}"
