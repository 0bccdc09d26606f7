"""Crashes that come after a verdict. They change none, since a clean-up may remove what a component needs."""

from pytest_schedtest.harness.deadlines import patience
from pytest_schedtest.harness.evidence import LOG_LINES
from pytest_schedtest.harness.run import Run
from pytest_schedtest.process.child import describe_exit


async def outlast(run: Run) -> None:
    """Give the components time to die of a clean-up, so that the next scenario is not blamed."""
    stage, until = run.stage, run.site.pulse.until
    if stage.stale or run.crashes():
        return
    if stage.answers:
        await stage.canary.ask(
            run.templates, lambda done: until(lambda: done() or run.crashes(), patience(run))
        )
    if stage.fragile - {scheduler.name for scheduler in stage.schedulers() if stage.answers}:
        await until(run.crashes, (run.target.settle + run.target.retry_period) * run.site.scale)


def late_crashes(run: Run) -> list[str]:
    """Each is told once: a line, and then the end of the log."""
    stage = run.stage
    if stage.stale or "no-crash" in run.spec.waive or run.site.cluster.fault():
        return []
    found = []
    for name, component in stage.components.items():
        component.look()
        if component.crashed and not component.spec.one_shot:
            what = f"{name} of {run.target.name} {describe_exit(component.status or 0)}"
            log = component.tail(LOG_LINES, since=run.log_marks.get(name, 0))
            found.append("\n  ".join([f"{what} in the clean-up of {stage.last_served}", *log]))
            stage.stale = True
            stage.fragile.add(name)
    return found


def suspect_clean_up(run: Run) -> str:
    """A note for a crash that the last clean-up may have caused. Later clean-ups are outlasted."""
    stage = run.stage
    old = {name for name, c in stage.components.items() if c.crashed and c.caller.admitted < run.record.began}
    if not (old and stage.last_served):
        return ""
    stage.fragile |= old
    return f"the process had been through {stage.last_served}; suspect that clean-up if this passes alone"
