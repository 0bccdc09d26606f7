"""Starting a target's components, and making sure that they work before any is judged."""

import time
from collections.abc import Callable

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.deadlines import deadline, patience
from pytest_schedtest.harness.errors import Failure, HarnessError, NotStartedError, Violation
from pytest_schedtest.harness.evidence import describe_call, log_tails
from pytest_schedtest.harness.liveness import no_answer, require_unstopped
from pytest_schedtest.harness.permissions import find_denials
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.spec import Spec
from pytest_schedtest.harness.stage import Stage
from pytest_schedtest.harness.steps import read_steps
from pytest_schedtest.harness.trial import Trial
from pytest_schedtest.harness.trial_bind import ask_for_bind

READINESS = "the readiness check"

_BIND_A_CANARY = [
    {"create": {"node": "schedtest-ready"}},
    {"create": {"pod": "ready"}},
    {"expect": {"pod": "ready", "is": "bound"}},
]
_BIND_ANOTHER = [{"create": {"pod": "still-ready"}}, {"expect": {"pod": "still-ready", "is": "bound"}}]


async def bring_up(stage: Stage) -> Run:
    """The run of its readiness check. Raises NotStartedError, with the components' logs."""
    await stage.halt()
    trial = Trial(stage, Spec.model_construct(id=READINESS))
    run = trial.run
    try:
        await trial.begin()
        await stage.launch()
        await _check(trial)
        stage.stale = False
    except (Failure, HarnessError, InputError, ClusterError) as error:
        await run.site.examine()
        raise _not_started(run, error, await find_denials(run)) from None
    finally:
        if not run.site.cluster.fault():
            await trial.clean_up(keeper=stage.writer.ledger)
    return run


async def _check(trial: Trial) -> None:
    run, stage = trial.run, trial.run.stage
    has_scheduler = run.target.has_scheduler

    async def wait(answered: Callable[[], bool]) -> bool:
        began = time.monotonic()
        return await run.wait(answered, lambda: deadline(run, began))

    if not stage.proven:
        steps = run.target.ready if run.target.ready is not None else _BIND_A_CANARY * has_scheduler
        for written in read_steps(steps, None):
            await trial.perform(written)
    expects_answer = has_scheduler and (stage.answers or not stage.proven)
    if expects_answer:
        stage.answers = await stage.canary.ask(run.templates, wait)
    # The canary speaks for the scheduler alone. A process that never lists anything is waited for once.
    awaited = [c for c in stage.components.values() if c.running and c.name not in stage.silent]
    await run.wait_for(lambda: all(component.caller.up_since for component in awaited), patience(run))
    await require_unstopped(run)
    stage.silent |= {component.name for component in awaited if not component.caller.up_since}
    if expects_answer and stage.needs_trial_bind and not (stage.proven and stage.answers):
        stage.binds = await ask_for_bind(run, wait)
        if not (stage.answers or stage.binds):
            await _require_not_hung(trial)
    stage.proven = True


async def _require_not_hung(trial: Trial) -> None:
    """The scheduler has ignored a canary and a trial bind. It may do so by design, or it may have hung."""
    run, stage = trial.run, trial.run.stage
    if stage.proven:  # An earlier process did answer canaries.
        stage.answers = True
        raise no_answer(run, to_canary=True)
    if run.target.ready is None:
        try:
            for written in read_steps(_BIND_ANOTHER, None):
                await trial.perform(written)
        except Failure:
            raise no_answer(run, to_canary=False) from None


def _not_started(run: Run, error: Exception, denials: list[Violation]) -> NotStartedError:
    problem = f"it never got ready: {error.headline}" if isinstance(error, Failure) else str(error)
    lines = []
    if crashes := run.crashes():
        problem = f"{crashes[0].happened} at start"
    elif isinstance(error, Failure):
        lines.append(f"What happened: {error.happened}.")
        for component in run.stage.components.values():
            if component.running and component.caller.last_call is None:
                lines.append(f"{component.name} made no request: does it read ${{kubeconfig}}?")
            elif call := component.caller.last_error:
                lines.append(f"Last refused request: {describe_call(run, call)}")
        lines.append(f"Pods are made with the target's schedulerName, {run.target.scheduler_name}.")
    if denials:
        problem += f"; {denials[0].headline}"
        lines += [f"{denial.happened}." for denial in denials]
    for heading, tail in log_tails(run).items():
        lines += ["", f"{heading}:", *(f"  {line}" for line in tail)]
    return NotStartedError(f"the target {run.target.name} did not start: {problem}", "\n".join(lines))
