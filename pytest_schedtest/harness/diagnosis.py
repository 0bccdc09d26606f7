"""Telling a lost wake-up from a wrong refusal, by restarting the scheduler."""

import time

from pytest_schedtest.harness.deadlines import deadline
from pytest_schedtest.harness.errors import Failure
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.wording import some
from pytest_schedtest.kube.objects import Key
from pytest_schedtest.kube.pods import gates_of, node_of


async def diagnose(run: Run, awaited: list[Key]) -> str:
    """What a new process, with no faults and no memory, does about pods whose bind never came."""
    pods, schedulers = run.pods, run.stage.schedulers()
    if not schedulers or not all(component.running for component in schedulers):
        return "not tried, since the scheduler was not running"
    if late := [key[1] for key in awaited if key in pods and node_of(pods[key])]:
        return f"not tried: pod {some(late)} was bound just after the deadline; see --schedtest-timeout-scale"
    hindered = run.history.held() or any(fault.armed and fault.fired for fault in run.history.faults)
    for component in schedulers:
        await component.stop()
    run.site.proxy.record(None)
    run.site.proxy.record(run.history)
    for component in schedulers:
        await run.stage.start(component)
    try:
        await _wait_for_binds(run, awaited)
    except Failure as failure:
        return f"the restarted scheduler failed too: {failure.happened}"
    return _conclusion(run, awaited, hindered=bool(hindered))


def _conclusion(run: Run, awaited: list[Key], *, hindered: bool) -> str:
    pods = run.pods
    bound = [f"{key[1]} to {node_of(pods[key])}" for key in awaited if key in pods and node_of(pods[key])]
    if bound and hindered:
        return f"a restarted scheduler bound pod {some(bound)}, but the scenario's faults were lifted for it"
    if bound:
        return (
            f"a restarted scheduler bound pod {some(bound)}: the pod fits, so a wake-up or a retry was lost"
        )
    names = some(key[1] for key in awaited)
    if run.target.permit and any(key in pods and run.driver.is_held(pods[key]) for key in awaited):
        return f"a restarted scheduler did not bind pod {names} either: it is held, and waits for a permit"
    if any(key in pods and (gates_of(pods[key]) or not run.is_ours(pods[key])) for key in awaited):
        return f"a restarted scheduler did not bind pod {names} either: it is gated, or another scheduler's"
    return (
        f"a restarted scheduler did not bind pod {names} either: it refuses the pod, however often it tries"
    )


async def _wait_for_binds(run: Run, awaited: list[Key]) -> None:
    began = time.monotonic()

    def placed() -> bool:
        return any(key in run.pods and node_of(run.pods[key]) for key in awaited)

    await run.wait(placed, lambda: deadline(run, began))
