"""Waits until the components have seen, and acted on, what a scenario has done.

docs/design.md explains the method under "Catching up" and "Draining".
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from functools import partial

from pytest_schedtest.harness.components.installed_target import STARTUP_SECONDS, InstalledTarget
from pytest_schedtest.harness.components.metrics import count_attempts
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.state.component_activity import was_given_work
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.harness.state.waiter import Waiter
from pytest_schedtest.harness.sync.controller_progress import ControllerProgress
from pytest_schedtest.harness.sync.liveness import LivenessChecker
from pytest_schedtest.kube.objects import Obj, is_terminating, key_of, uid_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import PODS, is_custom_group
from pytest_schedtest.proxy.transport.calls import Call, refusal_of
from pytest_schedtest.target.model import DEPLOYED

_QUIET_SECONDS = 0.03
_LONGEST_BUSY_SPELL = 5.0
_LEAST_MARGIN = 0.1
_MARGIN_WITHOUT_CANARY = 0.25
_MARGIN_IN_ROUND_TRIPS = 4
_MOST_ROUNDS = 3


class Progress(IntEnum):
    """The levels that `Synchronizer.wait` can wait for after a change. Each includes those before it."""

    CACHED = auto()
    """The informer cache shows every write that has been answered."""
    IDLE = auto()
    """No write is under way, and the node agent and the controllers on a pod's path have nothing to do."""
    DELIVERED = auto()
    """The proxy has sent every change to the components that watch it."""
    SEEN = auto()
    """The scheduler has answered a canary, so it knows of the changes before it sees the next pod."""


class Write(Enum):
    """The kinds of change that a step can be about to make."""

    NEW_POD = auto()
    """The step gives the scheduler a pod to place."""
    WAITING_POD = auto()
    """The step changes a pod that has no node."""
    FIRST_NODE = auto()
    OTHER = auto()


@dataclass(eq=False)
class Synchronizer:
    """Waits until the components have received a scenario's changes, acted on them, and left back-off."""

    cluster: ClusterContext
    installed: InstalledTarget
    state: ScenarioState
    waiter: Waiter
    liveness: LivenessChecker

    def __post_init__(self) -> None:
        self.window_start = self.state.log.began
        """The time from which a bind attempt makes the condition `is: unbound` false."""
        self.attempts_before = 0
        """The scheduler's count of attempts before the last change."""
        self.has_other_writers = bool(self.state.controllers)
        """Whether controllers or a test's client also write. If so, the node agent never delays pods."""
        self._controllers = ControllerProgress(self.cluster, self.installed, self.state, self.waiter)
        if self.installed.pod_path.controllers:
            self.state.log.listeners.append(self._controllers.on_event)
        self._writes_cached = self._changes_delivered = 0
        self._needs_canary = False
        self._drained_at: float | None = None
        self._drained_changes = 0
        self._last_backoff_wait = self.state.log.began
        self._last_write: Write | None = None
        self._last_step = 0

    async def before_write(self, write: Write) -> None:
        """Waits for earlier changes and for back-off to end, so that only the next write causes a retry."""
        state, step = self.state, self.state.log.steps[-1]
        continues = self._last_step == step.number or (write is self._last_write is Write.NEW_POD)
        await self.wait(Progress.DELIVERED, start_pods=not continues)
        if not continues and not state.target.retry_period and any(map(self._is_parked, state.pods.values())):
            await self.catch_up()
        # A scheduler that works in cycles must not see this change in a cycle that lacks an earlier pod.
        follows_pod = bool(state.target.retry_period) and not continues and self._last_write is Write.NEW_POD
        self._needs_canary |= follows_pod
        if follows_pod or write in (Write.NEW_POD, Write.WAITING_POD):
            await self.wait(Progress.SEEN)
        if "metrics" in state.header.requires and not continues:
            self.attempts_before = await count_attempts(self.installed, self.cluster.scale)
        if not self.has_other_writers:
            self.cluster.agent.put_off_starts()
        if self._last_step != step.number:
            self.window_start = step.began
        self._last_write, self._last_step = write, step.number
        self.note_change(needs_canary=write is Write.OTHER)

    def note_change(self, *, needs_canary: bool = True) -> None:
        """Records a change. With `needs_canary`, the scheduler must see it before the next pod is made."""
        self._drained_at = None
        self._needs_canary |= needs_canary

    def note_faults_released(self) -> None:
        """Makes the next wait check every change's delivery again, since a paused watch may be behind."""
        self._changes_delivered = 0
        self._controllers.wait_again()

    def note_restart(self) -> None:
        """Resets the count of attempts and the window for `is: unbound`, since a new process starts."""
        self.attempts_before = -self.installed.canary.sent
        self.window_start, self._last_write = self.state.log.steps[-1].began, None
        self._controllers.wait_again()
        self.note_change()

    def note_check_ended(self) -> None:
        self.window_start, self._last_write = time.monotonic(), None

    async def wait(self, level: Progress, *, start_pods: bool = False) -> None:
        """Waits until all changes so far have reached the given level of `Progress`.

        With `start_pods`, the node agent first starts the pods that it has put off.
        """
        if level is not Progress.SEEN or self._needs_canary:
            with self.cluster.stopwatch.phase("catching_up"):
                await self._wait(level, start_pods=start_pods)

    async def _wait(self, level: Progress, *, start_pods: bool) -> None:
        cluster, history = self.cluster, self.state.history
        if level >= Progress.IDLE:
            await self.waiter.within(_LONGEST_BUSY_SPELL * cluster.scale, lambda: not history.is_writing())
        await self._wait_until_cached()
        if level >= Progress.IDLE and await self._controllers.wait_for_preparations():
            await self._wait_until_cached()
        if start_pods:
            cluster.agent.resume()
        if level >= Progress.IDLE:
            await cluster.wait(lambda: cluster.agent.idle, "the node agent")
        if level >= Progress.DELIVERED:
            changes = self.state.log.changes[self._changes_delivered :]
            self._changes_delivered += len(changes)
            reconnect = self.waiter.deadlines.reconnect_seconds()
            await cluster.wait_until_delivered(changes, self.state.target.retry_period, reconnect=reconnect)
        if level >= Progress.SEEN:
            # Watches of different kinds race inside a component. A canary's round trip outlasts that race.
            if self._can_use_canary() and not history.may_block_scheduler():
                await self._ask_canary()
            self._needs_canary = False

    async def catch_up(self) -> None:
        """Waits until the components have done all that they are going to do about the cluster as it is."""
        log, components = self.state.log, self.installed.components.values()
        for _ in range(_MOST_ROUNDS):  # One change can lead to another, and some components never stop.
            await self.wait(Progress.DELIVERED, start_pods=True)
            is_idle = self._drained_at is not None and log.history.last_write <= self._drained_at
            if is_idle and log.actionable_changes == self._drained_changes:
                return
            if components and not self.state.controllers and not any(c.running for c in components):
                return
            with self.cluster.stopwatch.phase("catching_up"):
                await self._wait_for_reactions()
            if log.actionable_changes == self._drained_changes:
                return

    async def confirm_alive(self) -> None:
        """Raises Hang if a process stays frozen, and catches up again if one was frozen for a while."""
        # A frozen process does nothing, so it would pass a `stays` step for the wrong reason.
        was_frozen = bool(self.liveness.frozen_processes())
        await self.liveness.require_unfrozen()
        if self._can_use_canary() and not self.state.history.may_block_scheduler():
            began, usual = time.monotonic(), self._margin(answered=True)
            with self.cluster.stopwatch.phase("catching_up"):
                await self._ask_canary()
            was_frozen |= time.monotonic() - began > usual
        if was_frozen:
            self.note_change(needs_canary=False)
            await self.catch_up()

    async def _wait_for_reactions(self) -> None:
        """Gives the components time to act on all that they have been sent."""
        target = self.state.target
        await self._wait_until_started()
        began = time.monotonic()
        # A canary can overtake a bind, so the first is followed by a pause in writes and a second canary.
        answered = self._can_use_canary() and await self._ask_canary()
        if answered:
            await self._controllers.wait_for_binds()
            await self._wait_for_pause_in_writes()
            answered = await self._ask_canary()
        if not answered or self._has_actors_besides_scheduler():
            with self.cluster.stopwatch.phase("settle"):
                await self.waiter.pass_time(began + self._settle_seconds() - time.monotonic())
        await self.wait(Progress.DELIVERED, start_pods=True)
        self._drained_changes = self.state.log.actionable_changes
        if self._may_be_backing_off():
            self._last_backoff_wait = time.monotonic()
            margin = self._margin(answered=answered)
            with self.cluster.stopwatch.phase("back_off"):
                await self.waiter.pass_time(target.max_backoff + target.retry_period + margin)
        await self._controllers.wait_for_binds()
        await self._wait_for_pause_in_writes()
        await self._wait_until_cached()
        self._drained_at = time.monotonic()

    def _has_actors_besides_scheduler(self) -> bool:
        """Whether a controller or a non-scheduler component is active. A canary can't show its progress."""
        installed, state = self.installed, self.state
        # A controller on a pod's path is followed pod by pod. It may also serve custom resources, though.
        groups = {group for group, _ in state.writer.created | state.writer.altered}
        has_only_pods = not self.has_other_writers and not any(map(is_custom_group, groups))
        followed = installed.pod_path.controllers if has_only_pods else set()
        helpers = (
            one
            for one in installed.components.values()
            if one.spec.role != "scheduler" and one.name not in followed
        )
        has_others = installed.pod_processes or state.controllers or not state.target.components
        return bool(has_others) or any(was_given_work(helper, state.log) for helper in helpers)

    def _margin(self, *, answered: bool) -> float:
        """Returns the extra seconds to wait after back-off, for late timers. Slow canaries raise it."""
        round_trips = _MARGIN_IN_ROUND_TRIPS * self.installed.canary.round_trip
        slack = round_trips if answered else _MARGIN_WITHOUT_CANARY
        return min(max(self.state.target.max_backoff, slack, _LEAST_MARGIN), 1.0) * self.cluster.scale

    def _settle_seconds(self) -> float:
        return (self.state.target.settle + self.state.target.retry_period) * self.cluster.scale

    async def _wait_until_started(self) -> None:
        """Waits until the running components have begun to read the cluster or to elect a leader."""
        installed, history = self.installed, self.state.history
        awaited = installed.awaited(installed.components.values())
        due = max((c.caller.admitted for c in awaited), default=0) + STARTUP_SECONDS * self.cluster.scale
        await self.waiter.until(
            lambda: (
                all(c.caller.has_begun or not c.running for c in awaited) or history.may_block_scheduler()
            ),
            lambda: due,
        )

    async def _wait_for_pause_in_writes(self) -> None:
        """Waits until the components stop writing for a moment, or until `_LONGEST_BUSY_SPELL` passes."""
        history, scale, began = self.state.history, self.cluster.scale, time.monotonic()
        limit = began + _LONGEST_BUSY_SPELL * scale
        while time.monotonic() < limit:
            await self.waiter.until(lambda: not history.is_writing(), lambda: limit)
            left = max(began, history.last_write) + _QUIET_SECONDS * scale - time.monotonic()
            if left <= 0:
                break
            await self.waiter.pass_time(left)

    async def _wait_until_cached(self) -> None:
        writes = self.state.history.writes[self._writes_cached :]
        self._writes_cached += len(writes)
        for call in writes:
            await self._expect_in_cache(call)
        await self.state.writer.wait_until_cached()
        for call in (call for call in writes if call.is_bind or call.is_eviction):
            await self.cluster.wait(
                partial(self._is_cached, call), f"a watch to report a pod's {call.subresource}"
            )

    async def _expect_in_cache(self, call: Call) -> None:
        """Adds a write that went through the proxy to those that `Writer.wait_until_cached` waits for."""
        is_from_test = call.by not in (*self.installed.components, DEPLOYED)
        if is_from_test:
            self.note_change()
        if call.is_event_or_lease or call.is_bind or call.is_eviction or call.subresource == "token":
            return
        resource = await self.cluster.discovery.by_plural(call.resource, call.group)
        if resource and "watch" in resource.verbs:
            if is_from_test:
                await self.cluster.cache.follow(resource)
            if call.verb == "delete" and not call.version:
                self.state.writer.note_removal(resource, call.key, call.uid)
            elif call.verb != "deletecollection":
                self.state.writer.note_version(resource, call.version)

    def _is_cached(self, call: Call) -> bool:
        """Whether the cached pod shows a bind or an eviction, whose reply has no resourceVersion."""
        pod = self.state.pods.get(call.key)
        if pod is None or (len(self.state.log.pod_uids[call.key]) > 1 and call.uid != uid_of(pod)):
            return True
        return bool(node_of(pod)) if call.is_bind else is_terminating(pod)

    def _is_queued(self, pod: Obj) -> bool:
        return self.state.is_waiting(pod) and not is_terminating(pod)

    def _is_parked(self, pod: Obj) -> bool:
        """Whether a pod was refused and waits for a change. A pod that met an error is retried anyway."""
        refusal = refusal_of(pod)
        if not self._is_queued(pod) or not refusal or refusal.get("reason") == "SchedulerError":
            return False
        has_held_request = any(call.held for call in self.state.log.pod_writes.get(key_of(pod), ()))
        return not has_held_request and not self.state.is_held(pod)

    def _may_be_backing_off(self) -> bool:
        state, since, answers = self.state, self._last_backoff_wait, self.installed.answers_canaries
        refused = (self._is_queued(pod) and (refusal_of(pod) or not answers) for pod in state.pods.values())
        recent = (call for call in state.history.calls if call.is_real_write and (call.ended or 0) > since)
        return any(refused) or any(not call.told_success for call in recent) or state.rejected_at > since

    def _schedulers_run(self) -> bool:
        return self.installed.do_controllers_run and all(one.running for one in self.installed.schedulers())

    def _can_use_canary(self) -> bool:
        """Whether a canary would reach a scheduler that answers canaries."""
        watches = (watch.call for caller in self.cluster.proxy.callers() for watch in caller.watches)
        needed = {PODS.id, *self.installed.pod_path.resource_ids}
        is_paused = any(
            one.resource_id in needed and self.state.history.faults.pausing(one) for one in watches
        )
        return self.installed.answers_canaries and not is_paused and self._schedulers_run()

    async def _ask_canary(self) -> bool:
        """Returns whether a canary is answered. Raises Hang if not, unless a fault or an exit explains it."""

        def is_excused() -> bool:
            return self.state.history.may_block_scheduler() or not self._schedulers_run()

        async def wait(answered: Callable[[], bool]) -> bool:
            if await self.waiter.until(lambda: answered() or is_excused()):
                return await self.waiter.within(self._settle_seconds(), answered)
            raise self.liveness.no_answer(to_canary=True)

        if answered := await self.installed.canary.ask(self.state.canary_templates, wait):
            self._needs_canary = False
        return answered
