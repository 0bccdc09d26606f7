"""Gathers everything that a verdict depends on, when a scenario has ended."""

import time
from dataclasses import dataclass

from pytest_schedtest.harness.checks.monitor import UnmetConditions
from pytest_schedtest.harness.checks.unfired_faults import require_fired
from pytest_schedtest.harness.environment.controllers import require_controllers_still_work
from pytest_schedtest.harness.model.errors import (
    CANNOT_JUDGE,
    SCENARIO_EXCEPTIONS,
    Failure,
    Invariant,
    PythonAssertion,
    Violation,
)
from pytest_schedtest.harness.results.blocked_writes import require_writes_allowed
from pytest_schedtest.harness.results.causes import find_cause
from pytest_schedtest.harness.results.diagnosis import diagnose
from pytest_schedtest.harness.results.final_check import FinalCheck
from pytest_schedtest.harness.results.finding import MOST_FAILURES, Finding, log_tails, request_timeline
from pytest_schedtest.harness.results.setup_problems import SetupProblemFinder
from pytest_schedtest.harness.results.verdict import (
    Observations,
    Verdict,
    VerdictRules,
    is_serious,
    verdict_of,
)
from pytest_schedtest.harness.runner.scenario_runner import ScenarioRunner
from pytest_schedtest.harness.sync.synchronizer import Progress


@dataclass(eq=False)
class Examiner:
    """Gathers a finished scenario's failures for `judge`. It sends a canary, and may restart schedulers."""

    runner: ScenarioRunner
    rules: VerdictRules
    may_restart: bool = True
    _is_disturbed: bool = False

    async def examine(self, error: Exception | None) -> Observations:
        """Runs the final checks and returns what they found. `error` is what ended the steps, if any."""
        log = self.runner.state.log
        try:
            if error is None:
                try:
                    await self.runner.finish()
                except SCENARIO_EXCEPTIONS as late:
                    error = late
            ended = time.monotonic()
            if error is not None:
                await self.runner.cluster.check_responds()
            failures = await find_failures(self.runner, error)
            if failures or error is None:
                return await self._examine_failures(failures, ended)
        except CANNOT_JUDGE as found:
            error = found
        return Observations(error, None, log.last_step, time.monotonic(), log.objects(), self._is_disturbed)

    async def _examine_failures(self, failures: list[Failure], ended: float) -> Observations:
        cluster, installed, state = self.runner.cluster, self.runner.installed, self.runner.state
        if not any(map(is_serious, failures)):  # A crash, hang or violation is always the component's fault.
            if failures or cluster.ownership:
                await require_controllers_still_work(cluster, state.all_controllers)
            if len(failures) == 1 and isinstance(failures[0], UnmetConditions):
                await SetupProblemFinder(cluster, installed, state, self.runner.resolver).check(failures[0])
        objects = state.log.objects() if failures else []
        first = failures[0] if failures else None
        cause = await find_cause(cluster, state, first) if first else ""  # The final check may delete pods.
        final = FinalCheck(installed, state, self.runner.waiter, self.runner.liveness)
        has_failed = verdict_of(failures, self.rules) is Verdict.FAILED
        with cluster.stopwatch.phase("catching_up"):
            failures = await final.run(failures, has_failed=has_failed)
        self._is_disturbed = final.has_removed_obstacles or bool(failures)
        if not failures:
            return Observations(are_processes_disturbed=self._is_disturbed)
        is_excused = verdict_of(failures, self.rules) is Verdict.KNOWN
        if not (serious := any(map(is_serious, failures))):
            require_fired(state, [fault for fault in state.faults.required if fault.on_watch])
            require_writes_allowed(cluster, state)
        objects = objects or state.log.objects()
        finding = self._write_finding(failures)
        finding.cause = cause if failures[0] is first else await find_cause(cluster, state, failures[0])
        can_diagnose = self.may_restart and not (final.has_moved_pods or is_excused or serious)
        if failures[0].awaited and can_diagnose and not installed.pod_processes:
            awaited = failures[0].awaited
            finding.notes["restart"] = await diagnose(cluster, installed, state, self.runner.waiter, awaited)
            if any(map(state.has_node, awaited)):
                finding.cause = ""  # The pod fits, so the scheduler's reason was only out of date.
        await cluster.check_responds()
        return Observations(finding=finding, ended=ended, objects=objects, are_processes_disturbed=True)

    def _write_finding(self, failures: list[Failure]) -> Finding:
        state, first = self.runner.state, failures[0]
        step = state.log.step_at(first.moment) if first.moment else state.log.last_step
        return Finding(
            failures,
            None if isinstance(first, PythonAssertion) else step,
            request_timeline(state, {key for failure in failures[:MOST_FAILURES] for key in failure.about}),
            log_tails(self.runner.installed, state),
            {f"pod {name}": note for name, note in self.runner.local_pods.notes.items()},
        )


async def find_failures(runner: ScenarioRunner, error: Exception | None) -> list[Failure]:
    """Returns every failure of a scenario: `error` if it is one, crashes and broken invariants."""
    cluster, history = runner.cluster, runner.state.history
    # A bind may still be under inspection, or not yet be in the informer cache.
    await cluster.notifier.until(lambda: not history.is_writing(), cluster.scale)
    await runner.sync.wait(Progress.CACHED)
    for component in runner.installed.components.values():
        component.poll_exit()
    found = [*runner.waiter.failures, *runner.waiter.crashes(), *await runner.invariants.find_violations()]
    if isinstance(error, AssertionError):
        own = error if isinstance(error, Failure) else PythonAssertion(error)
        if not any(failure.headline == own.headline for failure in found):
            found.insert(0, own)
    # A missing permission comes first, since whatever else went wrong may follow from it.
    found.sort(key=lambda one: not (isinstance(one, Violation) and one.invariant is Invariant.NO_FORBIDDEN))
    return list({failure.headline: failure for failure in found}.values())
