"""The proof of life that ends a scenario, so that a hang or a slow crash is charged to that scenario."""

from collections.abc import Callable
from contextlib import suppress

from pytest_schedtest.harness.errors import Hang
from pytest_schedtest.harness.liveness import answerers, no_answer, require_unstopped, wait_for_answer
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.trial_bind import ask_for_bind
from pytest_schedtest.kube.errors import ApiError, NotFoundError
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.pods import gates_of, node_of
from pytest_schedtest.kube.resources import PODS
from pytest_schedtest.target.component import Component


class FinalCheck:
    """Asks for proof of life after a scenario's last step, before anything is cleaned up."""

    def __init__(self, run: Run, *, has_failed: bool, tidy: bool) -> None:
        """With `tidy`, it removes the node and the pod of a trial bind, which would disturb a diagnosis."""
        self.cleared_the_way = False
        """It has removed the scenario's waiting pods, or lifted its faults."""
        self.lifted_faults = False
        self._run = run
        self._tidy = tidy
        self._has_failed = has_failed
        """The verdict is `failed` whatever this check finds, so it does not lift any fault."""
        self._was_hindered = run.history.may_block_scheduler() or any(
            fault.armed and fault.action == "pause" for fault in run.history.faults
        )

    async def find_hang(self) -> Hang | None:
        """A process that exits during the check is not hung. It shows in `Run.crashes`."""
        run, stage = self._run, self._run.stage
        try:
            await require_unstopped(run)
        except Hang as hang:
            return hang
        awaited = answerers(stage)
        if not self._is_answer_owed(awaited):
            return None
        try:
            if stage.answers:
                answered = await stage.canary.ask(run.templates, self._wait)
            else:
                answered = await ask_for_bind(run, self._wait, tidy=self._tidy, refusal_counts=True)
        except ApiError:  # The scenario's own admission rules can refuse the pod.
            return None
        # A process that RBAC refuses can't answer, and that is for the invariant no-forbidden to judge.
        if answered or any(c.caller.denied or not c.running for c in awaited):
            return None
        return no_answer(run, to_canary=stage.answers)

    def _is_answer_owed(self, awaited: list[Component]) -> bool:
        stage = self._run.stage
        if not (stage.answers or stage.binds) or (self._has_failed and self._was_hindered):
            return False
        # A process that is waiting to be elected owes no answer.
        return not stage.components or any(c.caller.up_since or not c.caller.has_begun for c in awaited)

    async def _wait(self, answered: Callable[[], bool]) -> bool:
        """A correct scheduler may be blocked by a fault, or serve pods strictly in order of arrival.

        So it is hung only if it stays silent when the faults and the scenario's waiting pods are gone.
        """
        run = self._run
        awaited = answerers(run.stage)
        seconds = run.target.settle * run.site.scale if self._was_hindered else None
        if await wait_for_answer(run, answered, seconds):
            return True
        waiting = [p for p in run.pods.values() if run.is_ours(p) and not (node_of(p) or gates_of(p))]
        if not (waiting or self._was_hindered) or not all(component.running for component in awaited):
            return False
        await self._clear_the_way(waiting)
        return await wait_for_answer(run, answered)

    async def _clear_the_way(self, waiting: list[Obj]) -> None:
        run = self._run
        run.stage.stale = True
        self.cleared_the_way, self.lifted_faults = True, self._was_hindered
        for pod in waiting:
            with suppress(NotFoundError):
                await run.writer.delete(PODS, pod, grace=0)
        for fault in run.history.faults:
            fault.release()
        run.site.notifier.notify()
