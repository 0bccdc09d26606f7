"""Decides when a target's processes are restarted, so that no scenario is judged on a broken one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.environment.cleanup_tracker import CleanupTracker
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.errors import (
    Failure,
    Hang,
    HarnessError,
    Invariant,
    NotStartedError,
    StartProblem,
)
from pytest_schedtest.harness.model.header import ScenarioHeader
from pytest_schedtest.harness.results.finding import LOG_LINES
from pytest_schedtest.harness.runner.scenario_runner import ScenarioRunner
from pytest_schedtest.harness.session.readiness import check_readiness, explain_start_failure
from pytest_schedtest.harness.state.component_activity import was_given_work
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.process.child import describe_exit
from pytest_schedtest.proxy.recording.callers import Caller
from pytest_schedtest.proxy.recording.history import History
from pytest_schedtest.target.component import Component

_MOST_STARTS = 3
_READINESS = "the readiness check"


class LateProblem(NamedTuple):
    """A crash or a hang between two scenarios. It changes no verdict, since a clean-up may have caused it."""

    kind: Literal["crash", "hang"]
    text: str
    """One line, followed by the end of the log."""


def _to_replace(components: list[Component], history: History, *, with_writers: bool) -> list[Component]:
    """Returns the components that are stopped for the clean-up, and get a new process after it."""
    # A held request, or a client that is backing off from a broken read, would delay the next scenario.
    disturbed = {call.by for call in history.held()}
    disturbed |= {name for fault in history.faults if fault.disturbs_reads for name in fault.victims}
    # An operator would recreate removed objects at an unknown time.
    writers = {call.by for call in history.calls if call.is_real_write and with_writers}
    return [
        one
        for one in components
        if one.name in disturbed or not one.running or (one.spec.role == "operator" and one.name in writers)
    ]


@dataclass(eq=False)
class ProcessSupervisor:
    """Restarts a target's processes when needed, and reuses them across scenarios while they work."""

    cluster: ClusterContext
    installed: InstalledTarget
    report: Callable[[LateProblem], None]
    _must_restart: bool = True
    _last: ScenarioRunner | None = None
    """The runner of the last scenario, kept until the processes that served it have been checked."""
    _last_callers: set[Caller] = field(default_factory=set)
    """The proxy's identities of the last scenario's processes. The clean-up may have replaced some."""

    async def prepare(self, params: Mapping[str, Any], *, fresh: bool) -> None:
        """Starts or reuses the target's processes, with these params. Raises NotStartedError."""
        installed, target = self.installed, self.installed.target
        have_params_changed = target.lasting_params(installed.params) != target.lasting_params(params)
        installed.params = params
        are_running = all(component.running for component in installed.long_running())
        self._must_restart |= fresh or have_params_changed or not are_running
        await self._restart_busy_helpers()
        for _ in range(_MOST_STARTS):
            if not self._must_restart:
                return
            is_first = not installed.passed_readiness
            runner = await self._restart()
            if is_first and runner.state.log.steps:  # Treat the `ready` steps like a scenario.
                self._remember(runner)
                await self.check_processes()
                await self._restart_busy_helpers()
        if self._must_restart:
            reason = "its processes keep exiting, or keep putting back what the clean-up removes"
            raise NotStartedError(f"the target {target.name}", StartProblem.OTHER, reason)

    async def clean_up_after(self, runner: ScenarioRunner, *, reuse: bool) -> None:
        """Removes a scenario's objects. Without `reuse`, the next scenario gets new processes."""
        has_replicas = bool(self.installed.components.keys() - self.installed.target.components.keys())
        self._must_restart |= not reuse or has_replicas
        self._remember(runner)
        self.installed.last_scenario = runner.state.header.id
        self._look_for_crashes(runner)
        await self._clean_up(runner)
        self._look_for_crashes(runner)

    async def check_processes(self) -> None:
        """Reports any process that has hung or crashed since the last scenario, and marks it for restart."""
        runner = self._last
        if runner is None or not self._look_for_crashes(runner):
            return
        installed = self.installed
        try:
            await runner.liveness.require_unfrozen()
            if installed.needs_trial_bind and installed.passed_trial_bind:
                await self._require_trial_bind(runner)
            elif installed.answers_canaries and not await installed.canary.ask(
                runner.state.canary_templates, runner.liveness.wait_for_answer
            ):
                self._report_hang(runner, runner.liveness.no_answer(to_canary=True))
        except Hang as hang:
            self._report_hang(runner, hang)
        self._look_for_crashes(runner)

    def _remember(self, runner: ScenarioRunner) -> None:
        self._last = runner
        self._last_callers = {component.caller for component in self.installed.components.values()}

    async def _restart(self) -> ScenarioRunner:
        """Starts new processes, and returns the runner of their readiness check."""
        await self.installed.stop_all()
        runner = ScenarioRunner(self.cluster, self.installed, ScenarioHeader.model_construct(id=_READINESS))
        try:
            await runner.begin()
            await self.installed.launch()
            await check_readiness(runner)
            self._must_restart = False
        except (Failure, HarnessError, InputError, ClusterError) as error:
            await self.cluster.check_responds()
            raise await explain_start_failure(runner, error) from None
        finally:
            if not self.cluster.backend.fault():
                await self._clean_up(runner, lasting=self.installed.writer.cleanup)
        self.installed.last_scenario = _READINESS
        return runner

    async def _clean_up(self, runner: ScenarioRunner, lasting: CleanupTracker | None = None) -> None:
        """Removes a scenario's objects, after stopping the processes that could interfere."""
        components = self.installed.long_running()
        try:
            await runner.local_pods.close()
            replaced = _to_replace(components, runner.state.history, with_writers=not lasting)
            has_crashed = any(one.crashed for one in components)
            if self._must_restart or has_crashed or set(replaced) & set(self.installed.webhook_servers()):
                await self._stop_all()
                replaced = []
            for component in replaced:
                await component.stop()
            if await self._remove_objects(runner, lasting):
                self._must_restart |= not await self.installed.start_again(replaced)
            else:
                await self._stop_all()
                await runner.cleanup.remove_leftovers(lasting)
        finally:
            runner.stop_recording()

    async def _remove_objects(self, runner: ScenarioRunner, lasting: CleanupTracker | None) -> bool:
        try:
            return await runner.cleanup.remove_objects(lasting)
        except ApiError:
            if not self.installed.webhook_servers():
                raise
            return False  # A webhook may refuse a deletion. It can't once the processes are stopped.

    async def _stop_all(self) -> None:
        self._must_restart = True
        await self.installed.stop_all()

    async def _restart_busy_helpers(self) -> None:
        """Restarts each component that had work in the last scenario, and that no canary can test."""
        installed, runner, self._last = self.installed, self._last, None
        if runner is None:
            return
        self._must_restart |= installed.needs_trial_bind and not installed.passed_trial_bind
        if self._must_restart:
            return
        responders = installed.responders()
        unproven = [
            component
            for component in installed.components.values()
            if component.caller in self._last_callers
            and component not in responders
            and component.spec.role != "controller"
            and component.name not in installed.silent
            and was_given_work(component, runner.state.log, counts_informers=False)
        ]
        for component in unproven:
            await component.stop()
        self._look_for_crashes(runner)
        if not self._must_restart:
            self._must_restart |= not await installed.start_again(unproven)
            self._look_for_crashes(runner)

    async def _require_trial_bind(self, last: ScenarioRunner) -> None:
        runner = ScenarioRunner(self.cluster, self.installed, ScenarioHeader.model_construct(id="trial-bind"))
        try:
            await runner.begin()
            if not await runner.liveness.try_bind(runner.liveness.wait_for_answer):
                self._report_hang(last, runner.liveness.no_answer(to_canary=False))
            self._look_for_crashes(last)  # The clean-up discards a broken process and its log.
        finally:
            await self._clean_up(runner, lasting=self.installed.writer.cleanup)

    def _look_for_crashes(self, last: ScenarioRunner) -> bool:
        """Reports the processes that have crashed. Returns whether the processes are still fit for use."""
        if self._must_restart or self.cluster.backend.fault():
            return False
        installed = self.installed
        for component in installed.long_running():
            component.poll_exit()
            self._must_restart |= component.crashed
            if component.crashed and Invariant.NO_CRASH not in last.state.header.waive:
                what = f"{component.name} of {installed.target.name} {describe_exit(component.status or 0)}"
                self._report(
                    "crash", f"{what} in the clean-up of {installed.last_scenario}", last, [component]
                )
        return not self._must_restart

    def _report_hang(self, last: ScenarioRunner, hang: Hang) -> None:
        if self._look_for_crashes(last):  # A process that has exited gives no answer either.
            self._must_restart, installed = True, self.installed
            who = f"{' or '.join(hang.suspects)} of {installed.target.name}"
            line = f"{who} hung after {installed.last_scenario}, where it last answered: {hang.happened}"
            hung = [one for one in installed.long_running() if one.name in hang.suspects]
            self._report("hang", line, last, hung or installed.long_running())

    def _report(
        self, kind: Literal["crash", "hang"], line: str, last: ScenarioRunner, components: list[Component]
    ) -> None:
        logs = [text for component in components for text in last.state.log_tail(component, LOG_LINES)]
        self.report(LateProblem(kind, "\n  ".join([line, *logs])))
