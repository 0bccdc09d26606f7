"""Telling a process that has hung from one that has nothing to do."""

import time
from collections.abc import Callable

from pytest_schedtest.harness.deadlines import deadline, patience
from pytest_schedtest.harness.errors import Hang
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.stage import Stage
from pytest_schedtest.target.component import Component

_POLL = 0.05  # Nothing tells us when a process that is not our own child continues.


def answerers(stage: Stage) -> list[Component]:
    """The running processes whose life a canary or a trial bind proves. A replica counts as its original."""
    specs = [component.spec for name, component in stage.components.items() if name in stage.canary.answerers]
    return [c for c in stage.schedulers() if c.running and any(c.spec is spec for spec in specs)]


def stopped_processes(run: Run) -> list[Component]:
    return [c for c in (*run.stage.components.values(), *run.deployed.components.values()) if c.is_stopped()]


async def require_unstopped(run: Run) -> None:
    """Raises Hang unless every process that a signal has stopped continues in time."""
    end = time.monotonic() + patience(run)
    while stopped := stopped_processes(run):
        if time.monotonic() > end:
            raise Hang(
                stopped[0].name,
                expected="a process that keeps running",
                happened=f"a signal stopped its process, which did not continue within {patience(run):g}s",
                last_answer=last_answer(run, stopped),
            )
        await run.site.notifier.until(lambda: False, _POLL)


def no_answer(run: Run, *, to_canary: bool) -> Hang:
    """The failure of a scheduler that ignored a canary or a trial bind."""
    silent = answerers(run.stage)
    expected = "PodScheduled=False on a canary pod, which fits nowhere"
    happened = f"a new pod got no answer within {patience(run):g}s"
    stopped = [component.name for component in stopped_processes(run)]
    return Hang(
        ", ".join(stopped or [component.name for component in silent]) or "the scheduler",
        expected=expected if to_canary else "a bind of a new pod, for which there is an empty node",
        happened=f"a signal stopped its process, and {happened}" if stopped else happened,
        last_answer=last_answer(run, silent),
    )


def last_answer(run: Run, components: list[Component]) -> str:
    """The scenario in which they last did some work. Watches, Events and lease renewals are not work."""
    names = {component.name for component in components}
    worked = any(
        call.by in names and call.is_write and not call.is_event_or_lease for call in run.history.calls
    )
    canary = run.stage.canary
    answered = canary.last_answer > run.record.began and (not names or bool(names & canary.answerers))
    return run.spec.id if worked or answered else run.stage.last_served or run.spec.id


async def wait_for_answer(run: Run, answered: Callable[[], object], seconds: float | None = None) -> bool:
    """Wait until the deadline, or for so many seconds. The wait ends early if a scheduler exits.

    Unlike `Run.wait`, this does not raise the failures that the scenario has met already.
    """
    began, awaited, site = time.monotonic(), answerers(run.stage), run.site

    def is_over() -> bool:
        site.check()
        return bool(answered()) or not all(component.running for component in awaited)

    def time_left() -> float:
        return (deadline(run, began) if seconds is None else began + seconds) - time.monotonic()

    while not is_over() and time_left() > 0:
        await site.notifier.until(is_over, time_left())
    return bool(answered())
