"""Makes sure that newly started components work, before any of them is judged."""

from typing import Any

from pytest_schedtest.harness.checks.permissions import find_denials
from pytest_schedtest.harness.components.pod_path import learn_path
from pytest_schedtest.harness.model.errors import ComponentStartError, Failure, NotStartedError, StartProblem
from pytest_schedtest.harness.results.finding import as_sections, describe_call, log_tails
from pytest_schedtest.harness.runner.scenario_runner import ScenarioRunner
from pytest_schedtest.harness.sync.synchronizer import Progress

_BIND_A_POD: list[Any] = [
    {"create": {"node": "schedtest-ready"}},
    {"create": {"pod": "ready"}},
    {"expect": {"pod": "ready", "is": "bound"}},
]
_BIND_ANOTHER: list[Any] = [
    {"create": {"pod": "still-ready"}},
    {"expect": {"pod": "still-ready", "is": "bound"}},
]


async def check_readiness(runner: ScenarioRunner) -> None:
    """Runs the target's `ready` steps once, and tests that its scheduler answers a canary or a trial bind."""
    installed, waiter, target = runner.installed, runner.waiter, runner.installed.target
    is_first = not installed.passed_readiness
    own = runner.state.namespaces.own
    if is_first:
        await runner.set_up(installed.canary.namespace)
        installed.writer.cleanup.take_over(runner.state.writer.cleanup, but_namespace=own)
        installed.canary.leftovers.clear()
    await runner.set_up(own)
    if is_first:
        default = _BIND_A_POD if target.has_scheduler else []
        await runner.perform_steps(default if target.ready is None else target.ready)
        await _learn_pod_path(runner)
    expects_answer = target.has_scheduler and (installed.answers_canaries or is_first)
    if expects_answer:
        installed.answers_canaries = await installed.canary.ask(runner.state.canary_templates, waiter.until)
    # A canary tests only the scheduler. A process that never lists anything is waited for only once.
    awaited = installed.awaited(installed.components.values())
    await waiter.within(
        waiter.deadlines.answer_seconds(), lambda: all(one.caller.up_since for one in awaited)
    )
    await runner.liveness.require_unfrozen()
    installed.silent |= {one.name for one in awaited if not one.caller.up_since}
    if expects_answer and installed.needs_trial_bind and (is_first or not installed.answers_canaries):
        installed.passed_trial_bind = await runner.liveness.try_bind(waiter.until)
        if not (installed.answers_canaries or installed.passed_trial_bind):
            await _require_not_hung(runner)
    installed.passed_readiness = True


async def explain_start_failure(runner: ScenarioRunner, error: Exception) -> NotStartedError:
    """Returns a NotStartedError that says why the target did not get ready, with the components' logs."""
    installed, state = runner.installed, runner.state
    problem = StartProblem.COMMAND if isinstance(error, ComponentStartError) else StartProblem.OTHER
    reason, lines = str(error), []
    if crashes := runner.waiter.crashes():
        problem, reason = StartProblem.CRASH, f"{crashes[0].happened} at start"
    elif isinstance(error, Failure):
        problem, reason = StartProblem.NOT_READY, f"it never got ready: {error.headline}"
        lines.append(f"What happened: {error.happened}.")
        for component in installed.components.values():
            if component.running and component.caller.last_call is None:
                problem = StartProblem.NO_REQUEST
                lines.append(f"{component.name} made no request: does it read ${{kubeconfig}}?")
            elif call := component.caller.last_error:
                lines.append(f"Last refused request: {describe_call(call, state.namespaces)}")
        lines.append(f"Pods are made with the target's schedulerName, {state.target.scheduler_name}.")
    if denials := await find_denials(runner.cluster.client, installed.all_processes(), state):
        reason += f"; {denials[0].headline}"
        lines += [f"{denial.happened}." for denial in denials]
    detail = "\n".join([*lines, *as_sections(log_tails(installed, state))])
    return NotStartedError(f"the target {state.target.name}", problem, reason, detail)


async def _learn_pod_path(runner: ScenarioRunner) -> None:
    """Notes what the controllers did for the first pod that was bound, and watches what they wrote."""
    cluster, installed, state = runner.cluster, runner.installed, runner.state
    pod = next((pod for pod in state.pods.values() if state.is_ours(pod) and state.log.binds(pod)), None)
    if pod is None or not installed.target.has_role("controller"):
        return
    await runner.sync.wait(Progress.IDLE)  # The cache can show the bind before the proxy has its reply.
    installed.pod_path = learn_path(pod, state.history.calls, installed.components.values())
    for group, plural in installed.pod_path.resource_ids:
        if resource := await cluster.discovery.by_plural(plural, group):
            await cluster.cache.follow(resource)


async def _require_not_hung(runner: ScenarioRunner) -> None:
    """Raises Hang if a scheduler that ignored a canary and a trial bind did not do so by design."""
    if runner.installed.passed_readiness:  # An earlier process did answer canaries.
        runner.installed.answers_canaries = True
        raise runner.liveness.no_answer(to_canary=True)
    if runner.installed.target.ready is None:
        try:
            await runner.perform_steps(_BIND_ANOTHER)
        except Failure:
            raise runner.liveness.no_answer(to_canary=False) from None
