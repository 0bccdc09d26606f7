"""The scheduling queue, which holds the pods that have no node."""

import asyncio
import heapq
import itertools
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import Enum

from pytest_schedtest.bundled.scheduler.metrics import Metrics
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.bundled.scheduler.profile import Profile

NO_NODES = ""
"""Stands for a plugin's name in `refused_by`, for a pod that was refused because there are no nodes."""


class QueueState(Enum):
    """Where a pod is in the queue. The values are the `queue` labels of `scheduler_pending_pods`."""

    ACTIVE = "active"
    BACKOFF = "backoff"
    UNSCHEDULABLE = "unschedulable"
    GATED = "gated"
    ATTEMPT = "attempt"
    GONE = "gone"


@dataclass(eq=False)
class QueuedPod:
    """Holds the queue's data about one pod, until the watch shows the pod bound or deleted."""

    pod: Pod
    profile: Profile
    state: QueueState = QueueState.GONE
    since: float = field(default_factory=time.monotonic)
    """When the pod was first seen, or when its last attempt failed."""
    attempts: int = 0
    refused_by: set[str] = field(default_factory=set)
    woken_by: set[str] = field(default_factory=set)
    """The plugins whose queueing hints accepted a change during the current attempt."""
    woken: bool = False
    """Whether `wake` was called during the current attempt."""
    sequence: int = 0
    """Identifies the pod's current heap item. Older items for the pod are ignored."""
    timer: asyncio.TimerHandle | None = None


class SchedulingQueue:
    """Orders the pending pods. A refused pod is parked until a plugin that refused it requeues it."""

    def __init__(self, *, first_backoff: float, max_backoff: float, metrics: Metrics) -> None:
        self.entries: dict[str, QueuedPod] = {}
        self.parked: defaultdict[tuple[str, str], dict[str, QueuedPod]] = defaultdict(dict)
        """The unschedulable and gated pods, by profile and plugin."""
        self.sizes: Counter[QueueState] = Counter()
        self._first_backoff = first_backoff
        self._max_backoff = max_backoff
        self._metrics = metrics
        self._heap: list[tuple[tuple[float, ...], int, QueuedPod]] = []
        self._sequences = itertools.count(1)
        self._filled = asyncio.Event()

    def add(self, pod: Pod, profile: Profile) -> None:
        entry = self.entries[pod.uid] = QueuedPod(pod, profile)
        self._activate(entry, "PodAdd")

    def remove(self, uid: str) -> None:
        if entry := self.entries.pop(uid, None):
            self._move(entry, QueueState.GONE)

    async def pop(self) -> QueuedPod:
        while True:
            while self._heap:
                _, sequence, entry = heapq.heappop(self._heap)
                if entry.sequence == sequence and entry.state is QueueState.ACTIVE:
                    self._move(entry, QueueState.ATTEMPT)
                    entry.attempts += 1
                    entry.woken_by, entry.woken = set(), False
                    return entry
            self._filled.clear()
            await self._filled.wait()

    def refused(self, entry: QueuedPod, plugins: set[str]) -> None:
        """Marks a pod as unschedulable, or only backs off if a helpful change came during the attempt."""
        if entry.state is QueueState.ATTEMPT:
            entry.since = time.monotonic()
            if entry.woken or not entry.woken_by.isdisjoint(plugins):
                self._back_off(entry, "ScheduleAttemptFailure")
            else:
                self._park(entry, QueueState.UNSCHEDULABLE, plugins, "ScheduleAttemptFailure")

    def failed(self, entry: QueuedPod) -> None:
        """Retries a pod after back-off. An error, unlike a refusal, may go away without a cluster change."""
        if entry.state is QueueState.ATTEMPT:
            entry.since = time.monotonic()
            self._back_off(entry, "ScheduleAttemptFailure")

    def wake(self, uid: str, cause: str = "ForceActivate") -> None:
        entry = self.entries.get(uid)
        if entry is None:
            return
        if entry.state is QueueState.ATTEMPT:
            entry.woken = True
        elif entry.state in (QueueState.UNSCHEDULABLE, QueueState.GATED):
            self._back_off(entry, cause)

    def also_refused_by(self, entry: QueuedPod, plugin: str) -> None:
        entry.refused_by.add(plugin)
        self.parked[entry.profile.name, plugin][entry.pod.uid] = entry

    def sweep(self, longer_than: float) -> None:
        """Requeues pods that have been unschedulable or gated for long, in case a queueing hint failed."""
        limit = time.monotonic() - longer_than
        for entry in [e for e in self.entries.values() if e.refused_by and e.since <= limit]:
            self.wake(entry.pod.uid, "UnschedulableTimeout")

    def close(self) -> None:
        for uid in list(self.entries):
            self.remove(uid)

    def _back_off(self, entry: QueuedPod, cause: str) -> None:
        pause = min(self._first_backoff * 2 ** min(entry.attempts - 1, 30), self._max_backoff)
        left = entry.since + pause - time.monotonic()
        if left <= 0 or not entry.attempts:
            self._activate(entry, cause)
        else:
            self._move(entry, QueueState.BACKOFF, cause)
            loop = asyncio.get_running_loop()
            entry.timer = loop.call_later(left, self._activate, entry, "BackoffComplete")

    def _activate(self, entry: QueuedPod, cause: str) -> None:
        if refusal := entry.profile.pre_enqueue(entry.pod):
            self._park(entry, QueueState.GATED, {refusal.plugin}, cause)
            return
        self._move(entry, QueueState.ACTIVE, cause)
        entry.sequence = next(self._sequences)
        order = entry.profile.at["queue_sort"][0].queue_sort(entry.pod, entry.since)
        heapq.heappush(self._heap, (order, entry.sequence, entry))
        self._filled.set()

    def _park(self, entry: QueuedPod, state: QueueState, plugins: set[str], cause: str) -> None:
        self._move(entry, state, cause)
        for plugin in plugins:
            self.also_refused_by(entry, plugin)

    def _move(self, entry: QueuedPod, state: QueueState, cause: str = "") -> None:
        while entry.refused_by:
            del self.parked[entry.profile.name, entry.refused_by.pop()][entry.pod.uid]
        if entry.timer:
            entry.timer.cancel()
            entry.timer = None
        self.sizes[entry.state] -= 1
        self.sizes[state] += 1
        entry.state = state
        if cause:
            self._metrics.count_incoming(state.value, cause)
