"""Checks that the scheduler still works when a scenario ends, so that a hang fails the right scenario."""

from collections.abc import Callable
from dataclasses import dataclass

from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.model.errors import Failure, Hang, Violation
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.harness.state.waiter import Waiter
from pytest_schedtest.harness.sync.liveness import LivenessChecker
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.resources import PODS


@dataclass(eq=False)
class FinalCheck:
    """Checks that the scheduler has not hung or crashed, after the last step and before the clean-up."""

    installed: InstalledTarget
    state: ScenarioState
    waiter: Waiter
    liveness: LivenessChecker
    has_removed_obstacles: bool = False
    """Whether the check has deleted the scenario's pending pods, or released its faults."""
    has_moved_pods: bool = False
    """Whether the check may have deleted or bound the pods that a failed step was waiting for."""

    def __post_init__(self) -> None:
        history = self.state.history
        is_paused = any(fault.armed and fault.action == "pause" for fault in history.faults)
        self._has_blocking_fault = history.may_block_scheduler() or is_paused

    async def run(self, failures: list[Failure], *, has_failed: bool) -> list[Failure]:
        """Checks for a hang or a crash, and returns it followed by `failures`, which it may have caused.

        `has_failed` says that the verdict is `failed` whatever this finds, so that no fault is released.
        """
        if self.waiter.crashes() or any(isinstance(failure, Hang) for failure in failures):
            return self._with_late(failures, self.waiter.crashes())
        awaited = [key for failure in failures for key in failure.awaited]
        before = list(map(self.state.has_node, awaited))
        try:
            await self.liveness.require_unfrozen()
            if not (has_failed and self._has_blocking_fault):
                await self._require_answer(has_failures=bool(failures))
        except Hang as hang:
            return self._with_late(failures, [hang])
        # A canary changes nothing, so a bind that came during one is simply late, as the diagnosis will say.
        is_changed = not self.installed.answers_canaries and before != list(map(self.state.has_node, awaited))
        self.has_moved_pods = self.has_removed_obstacles or is_changed
        # A process may exit because a fault was released, for example if it has lost its Lease meanwhile.
        has_released = self.has_removed_obstacles and self._has_blocking_fault
        return self._with_late(failures, [] if has_released else self.waiter.crashes())

    def _with_late(self, failures: list[Failure], found: list[Failure]) -> list[Failure]:
        """Adds to the failures what this check has found, and the invariants that broke meanwhile."""
        # An `always` condition does not count here, because a trial bind can break it.
        late = [*found, *(one for one in self.waiter.failures if isinstance(one, Violation))]
        known = {failure.headline for failure in failures}
        return [*(one for one in late if one.headline not in known), *failures]

    async def _require_answer(self, *, has_failures: bool) -> None:
        installed, responders = self.installed, self.installed.responders()
        # A process that is waiting to be elected owes no answer.
        is_active = any(one.caller.up_since or not one.caller.has_begun for one in responders)
        can_answer = installed.answers_canaries or installed.passed_trial_bind
        if not (can_answer and installed.do_controllers_run) or (installed.components and not is_active):
            return
        try:
            if installed.answers_canaries:
                answered = await installed.canary.ask(self.state.canary_templates, self._wait)
            else:
                answered = await self.liveness.try_bind(self._wait, remove=has_failures, refusal_counts=True)
        except ApiError:  # The scenario's own admission rules can refuse the pod.
            return
        # A process that has exited is not hung. One that RBAC refuses is for no-forbidden to judge.
        is_excused = any(one.caller.denied or not one.running for one in responders)
        if not answered and installed.do_controllers_run and not is_excused:
            raise self.liveness.no_answer(to_canary=installed.answers_canaries)

    async def _wait(self, answered: Callable[[], bool]) -> bool:
        """Returns whether the scheduler answers, if need be after faults and pending pods are removed."""
        state, responders = self.state, self.installed.responders()
        seconds = state.target.settle * self.waiter.deadlines.scale if self._has_blocking_fault else None
        if await self.liveness.wait_for_answer(answered, seconds):
            return True
        # A correct scheduler may be blocked by a fault, or serve pods strictly in order of arrival.
        waiting = list(filter(state.is_waiting, state.pods.values()))
        if not (waiting or self._has_blocking_fault) or not all(one.running for one in responders):
            return False
        self.has_removed_obstacles = True
        for pod in waiting:
            await state.writer.delete(PODS, pod, grace=0)
        for fault in state.history.faults:
            fault.release()
        self.liveness.cluster.notifier.notify()
        return await self.liveness.wait_for_answer(answered)
