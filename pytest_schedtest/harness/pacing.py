"""Keeping the scenario and the component in step, so that no race decides a verdict."""

import time
from collections.abc import Callable
from enum import Enum, auto
from functools import partial

from pytest_schedtest.harness.deadlines import deadline, reconnect_pause
from pytest_schedtest.harness.involvement import busy_helpers
from pytest_schedtest.harness.liveness import no_answer, require_unstopped, stopped_processes
from pytest_schedtest.harness.metrics import count_attempts
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.stage import STARTUP
from pytest_schedtest.kube.objects import Obj, is_terminating, key_of, uid_of
from pytest_schedtest.kube.pods import gates_of, node_of
from pytest_schedtest.kube.resources import PODS
from pytest_schedtest.proxy.delivery import BY_WATCH, wait_delivered
from pytest_schedtest.proxy.transport.calls import Call, refusal_of
from pytest_schedtest.target.model import DEPLOYED

_QUIET = 0.03
_LONGEST_NOISE = 5.0
_BY_LIST = 1.0
_LEAST_MARGIN = 0.1
_BLIND_MARGIN = 0.25
_MARGIN_IN_ROUND_TRIPS = 4
_MOST_ROUNDS = 3


class Write(Enum):
    """What a step is about to do."""

    NEW_POD = auto()
    """Give the scheduler a pod to place."""
    POD = auto()
    """Change a pod that has no node."""
    FIRST_NODE = auto()
    OTHER = auto()


class Pacer:
    """Knows what the component has been sent, has answered, and may still be backing off from."""

    def __init__(self, run: Run) -> None:
        self.window = run.record.began
        """A bind attempt since then makes `is: unbound` false."""
        self.attempts_before = 0
        """The scheduler's count of attempts before the last change."""
        self.hands_off = bool(run.spec.controllers)
        """Others are changing the cluster too, so the node agent never waits."""
        self._run = run
        self._writes_seen = 0
        self._changes_sent = 0
        self._unproven = False
        """Something has changed since the last canary that the scheduler must know before it sees a pod."""
        self._drained_at: float | None = None
        self._drained_moves = 0
        self._last_timer = run.record.began
        self._last_write: Write | None = None
        self._last_step = 0

    async def before(self, write: Write) -> None:
        """Let back-off drain before a change, so that only the change can explain a retry."""
        run = self._run
        step = run.record.steps[-1]
        continues = self._last_step == step.number or (write is self._last_write is Write.NEW_POD)
        await self.sync(start_pods=not continues)
        if not continues and not run.target.retry_period and any(map(self._is_parked, run.pods.values())):
            await self.catch_up()
        if write in (Write.NEW_POD, Write.POD):
            await self.barrier()
        if "metrics" in run.spec.requires and not continues:
            self.attempts_before = await count_attempts(run.stage)
        if not self.hands_off:
            run.site.agent.put_off_starts()
        if self._last_step != step.number:
            self.window = step.began
        self._last_write, self._last_step = write, step.number
        self.changed(matters=write is Write.OTHER)

    def changed(self, *, matters: bool = True) -> None:
        self._drained_at = None
        self._unproven |= matters

    def resend(self) -> None:
        """A watch that was paused has yet to deliver what it was excused from."""
        self._changes_sent = 0

    def restarted(self) -> None:
        """A new process has counted no attempts, and has yet to look at any pod."""
        self.attempts_before = -self._run.stage.canary.sent
        self.window, self._last_write = self._run.record.steps[-1].began, None
        self.changed()

    def observed(self) -> None:
        """A step that only looks has ended."""
        self.window, self._last_write = time.monotonic(), None

    async def barrier(self) -> None:
        """Watches of different kinds race inside a component, and a canary's round trip outlasts that."""
        if self._unproven:
            await self.sync(start_pods=False)
            if self._can_tell() and not self._run.history.may_block_scheduler():
                await self._ask()
            self._unproven = False

    async def look(self) -> None:
        """Until the mirror shows every answered write, the component's and the test's own included."""
        run = self._run
        writes, self._writes_seen = run.history.writes[self._writes_seen :], len(run.history.writes)
        for call in writes:
            await self._follow(call)
        await run.writer.wait_seen()
        for call in (call for call in writes if call.is_bind or call.is_eviction):
            await run.site.wait(partial(self._shows, call), f"a watch to report a pod's {call.subresource}")

    async def rest(self, *, start_pods: bool = True) -> None:
        """Until no write is under way, and the node agent is done."""
        run = self._run
        await run.wait_for(lambda: not run.history.is_writing(), _LONGEST_NOISE * run.site.scale)
        await self.look()
        if start_pods:
            run.site.agent.resume()
        await run.site.wait(lambda: run.site.agent.idle, "the node agent")

    async def sync(self, *, start_pods: bool = True) -> None:
        """Until the component has been sent every change."""
        run = self._run
        await self.rest(start_pods=start_pods)
        changes, self._changes_sent = run.record.changes[self._changes_sent :], len(run.record.changes)
        await wait_delivered(
            run.site.proxy,
            changes,
            by_watch=BY_WATCH * run.site.scale + reconnect_pause(run),
            by_list=(run.target.retry_period + _BY_LIST) * run.site.scale,
        )

    async def catch_up(self) -> None:
        """Until the component has done all that it is going to do about the cluster as it is."""
        run = self._run
        for _ in range(_MOST_ROUNDS):  # One move can lead to another, and some components never stop.
            await self.sync()
            idle = self._drained_at is not None and run.history.last_write <= self._drained_at
            if idle and run.record.moves == self._drained_moves:
                return
            components = run.stage.components.values()
            if components and not run.spec.controllers and not any(c.running for c in components):
                return
            await self._drain()
            if run.record.moves == self._drained_moves:
                return

    async def confirm_alive(self) -> None:
        """After a wait in which nothing happened, make sure that this is not because a process was frozen.

        A process that was frozen for only a while is given its time to catch up again.
        """
        run = self._run
        was_frozen = bool(stopped_processes(run))
        await require_unstopped(run)
        if self._can_tell() and not run.history.may_block_scheduler():
            began, usual = time.monotonic(), self._margin(answered=True)
            await self._ask()
            was_frozen |= time.monotonic() - began > usual
        if was_frozen:
            self.changed(matters=False)
            await self.catch_up()

    async def _drain(self) -> None:
        """Give the components time to act on all that they have been sent."""
        run = self._run
        await self._wait_begun()
        began = time.monotonic()
        # A canary can overtake a bind, so the first is followed by silence and a second.
        answered = self._can_tell() and await self._ask()
        if answered:
            await self._quiet()
            answered = await self._ask()
        others = busy_helpers(run) or run.deployed.components
        if not answered or others or run.spec.controllers or not run.target.components:
            await run.pass_time(began + self._settle() - time.monotonic())
        await self.sync()
        self._drained_moves = run.record.moves
        if self._may_be_backing_off():
            self._last_timer = time.monotonic()
            await run.pass_time(
                run.target.max_backoff + run.target.retry_period + self._margin(answered=answered)
            )
        await self._quiet()
        await self.look()
        self._drained_at = time.monotonic()

    def _margin(self, *, answered: bool) -> float:
        """For a timer to fire late, and the retry to be made. A canary shows how slow the machine is now."""
        run = self._run
        slack = _MARGIN_IN_ROUND_TRIPS * run.stage.canary.slowest if answered else _BLIND_MARGIN
        return min(max(run.target.max_backoff, slack, _LEAST_MARGIN), 1.0) * run.site.scale

    async def _wait_begun(self) -> None:
        """A process that is still loading is quiet, but has not caught up."""
        run = self._run
        awaited = [c for c in run.stage.components.values() if c.running and c.name not in run.stage.silent]
        await run.wait(
            lambda: (
                all(c.caller.has_begun or not c.running for c in awaited) or run.history.may_block_scheduler()
            ),
            lambda: max((c.caller.admitted for c in awaited), default=0) + STARTUP * run.site.scale,
        )

    async def _follow(self, call: Call) -> None:
        run = self._run
        own = call.by not in (*run.stage.components, DEPLOYED)
        if own:
            self.changed()
        if call.is_event_or_lease or call.is_bind or call.is_eviction or call.subresource == "token":
            return
        resource = await run.site.discovery.by_plural(call.resource, call.group)
        if resource and "watch" in resource.verbs:
            if own:
                await run.site.mirror.follow(resource)
            if call.verb == "delete" and not call.version:
                run.writer.removed(resource, call.key, call.uid)
            elif call.verb != "deletecollection":
                run.writer.wrote(resource, call.version)

    def _shows(self, call: Call) -> bool:
        """The reply to a bind or an eviction has no resource version to wait for."""
        pod = self._run.pods.get(call.key)
        if pod is None or (len(self._run.record.uids[call.key]) > 1 and call.uid != uid_of(pod)):
            return True
        return bool(node_of(pod)) if call.is_bind else is_terminating(pod)

    def _settle(self) -> float:
        return (self._run.target.settle + self._run.target.retry_period) * self._run.site.scale

    def _is_waiting(self, pod: Obj) -> bool:
        return not (node_of(pod) or gates_of(pod) or is_terminating(pod)) and self._run.is_ours(pod)

    def _is_parked(self, pod: Obj) -> bool:
        """Whether it was refused and waits for a change. A pod that met an error is owed a retry anyway."""
        run = self._run
        refusal = refusal_of(pod)
        if not self._is_waiting(pod) or not refusal or refusal.get("reason") == "SchedulerError":
            return False
        calls = run.record.pod_calls.get(key_of(pod), ())
        return not any(call.held for call in calls) and not (run.target.permit and run.driver.is_held(pod))

    def _may_be_backing_off(self) -> bool:
        run = self._run
        failed = (
            call.is_write
            and not call.is_event_or_lease
            and (call.ended or 0) > self._last_timer
            and not call.told_success
            for call in run.history.calls
        )
        refused = (
            self._is_waiting(pod) and (refusal_of(pod) or not run.stage.answers) for pod in run.pods.values()
        )
        return any(refused) or any(failed) or run.rejected_at > self._last_timer

    def _can_tell(self) -> bool:
        """Whether a canary would reach a scheduler that answers them."""
        run = self._run
        watches = [view for caller in run.site.proxy.callers() for view in caller.watches]
        blind = any(
            view.call.resource_id == PODS.id and run.history.faults.pausing(view.call) for view in watches
        )
        return run.stage.answers and not blind and all(c.running for c in run.stage.schedulers())

    async def _ask(self) -> bool:
        run = self._run

        def excused() -> bool:
            return run.history.may_block_scheduler() or not all(c.running for c in run.stage.schedulers())

        async def wait(answered: Callable[[], bool]) -> bool:
            began = time.monotonic()  # Making the canary was the cluster's work.
            if await run.wait(lambda: answered() or excused(), lambda: deadline(run, began)):
                return await run.wait_for(answered, self._settle())
            raise no_answer(run, to_canary=True)

        answered = await run.stage.canary.ask(run.templates, wait)
        self._unproven &= not answered
        return answered

    async def _quiet(self) -> None:
        """Wait for a pause in the components' writes. One that never pauses is not waited for long."""
        run = self._run
        began = time.monotonic()
        limit = began + _LONGEST_NOISE * run.site.scale
        while time.monotonic() < limit:
            await run.wait(lambda: not run.history.is_writing(), lambda: limit)
            left = max(began, run.history.last_write) + _QUIET * run.site.scale - time.monotonic()
            if left <= 0:
                break
            await run.pass_time(left)
