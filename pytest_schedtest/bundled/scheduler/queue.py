"""The pods that have no node: active, backing off, unschedulable, gated or in an attempt."""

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
"""Stands for a plugin, where a pod was refused because there was no node to ask about."""


class Stage(Enum):
    """The values are the labels of `scheduler_pending_pods`."""

    ACTIVE = "active"
    BACKOFF = "backoff"
    UNSCHEDULABLE = "unschedulable"
    GATED = "gated"
    ATTEMPT = "attempt"
    GONE = "gone"


@dataclass(eq=False)
class Entry:
    """One pod, for as long as the watch shows it without a node."""

    pod: Pod
    profile: Profile
    stage: Stage = Stage.GONE
    since: float = field(default_factory=time.monotonic)
    """When it was first seen, or last failed."""
    attempts: int = 0
    refused_by: set[str] = field(default_factory=set)
    helped: set[str] = field(default_factory=set)
    """The plugins whose wake-ups came during its attempt."""
    woken: bool = False
    """Something else came during its attempt that calls for another."""
    ticket: int = 0
    """Tells its current place in the heap from those that it has left."""
    timer: asyncio.TimerHandle | None = None


class Queue:
    """A refused pod waits, with no timer, under each plugin that refused it."""

    def __init__(self, *, first_backoff: float, max_backoff: float, metrics: Metrics) -> None:
        self.entries: dict[str, Entry] = {}
        self.parked: defaultdict[tuple[str, str], dict[str, Entry]] = defaultdict(dict)
        """By profile and plugin, the unschedulable and gated pods."""
        self.sizes: Counter[Stage] = Counter()
        self._first_backoff = first_backoff
        self._max_backoff = max_backoff
        self._metrics = metrics
        self._heap: list[tuple[tuple[float, ...], int, Entry]] = []
        self._tickets = itertools.count(1)
        self._filled = asyncio.Event()

    def add(self, pod: Pod, profile: Profile) -> None:
        entry = self.entries[pod.uid] = Entry(pod, profile)
        self._activate(entry, "PodAdd")

    def remove(self, uid: str) -> None:
        if entry := self.entries.pop(uid, None):
            self._move(entry, Stage.GONE)

    async def pop(self) -> Entry:
        while True:
            while self._heap:
                _, ticket, entry = heapq.heappop(self._heap)
                if entry.ticket == ticket and entry.stage is Stage.ACTIVE:
                    self._move(entry, Stage.ATTEMPT)
                    entry.attempts += 1
                    entry.helped, entry.woken = set(), False
                    return entry
            self._filled.clear()
            await self._filled.wait()

    def refused(self, entry: Entry, plugins: set[str]) -> None:
        """Its attempt found no place. It waits for a change, unless one came meanwhile."""
        if entry.stage is Stage.ATTEMPT:
            entry.since = time.monotonic()
            if entry.woken or not entry.helped.isdisjoint(plugins):
                self._back_off(entry, "ScheduleAttemptFailure")
            else:
                self._park(entry, Stage.UNSCHEDULABLE, plugins or {NO_NODES}, "ScheduleAttemptFailure")

    def failed(self, entry: Entry) -> None:
        """Its attempt met an error, which no change to the cluster need follow."""
        if entry.stage is Stage.ATTEMPT:
            entry.since = time.monotonic()
            self._back_off(entry, "ScheduleAttemptFailure")

    def wake(self, uid: str, cause: str = "ForceActivate") -> None:
        entry = self.entries.get(uid)
        if entry is None:
            return
        if entry.stage is Stage.ATTEMPT:
            entry.woken = True
        elif entry.stage in (Stage.UNSCHEDULABLE, Stage.GATED):
            self._back_off(entry, cause)

    def also_refused_by(self, entry: Entry, plugin: str) -> None:
        entry.refused_by.add(plugin)
        self.parked[entry.profile.name, plugin][entry.pod.uid] = entry

    def sweep(self, longer_than: float) -> None:
        """A safety net, for a plugin whose hints miss a change."""
        limit = time.monotonic() - longer_than
        for entry in [e for e in self.entries.values() if e.refused_by and e.since <= limit]:
            self.wake(entry.pod.uid, "UnschedulableTimeout")

    def close(self) -> None:
        for uid in list(self.entries):
            self.remove(uid)

    def _back_off(self, entry: Entry, cause: str) -> None:
        pause = min(self._first_backoff * 2 ** min(entry.attempts - 1, 30), self._max_backoff)
        left = entry.since + pause - time.monotonic()
        if left <= 0 or not entry.attempts:
            self._activate(entry, cause)
        else:
            self._move(entry, Stage.BACKOFF, cause)
            entry.timer = asyncio.get_running_loop().call_later(
                left, self._activate, entry, "BackoffComplete"
            )

    def _activate(self, entry: Entry, cause: str) -> None:
        if refusal := entry.profile.pre_enqueue(entry.pod):
            self._park(entry, Stage.GATED, {refusal.plugin}, cause)
            return
        self._move(entry, Stage.ACTIVE, cause)
        entry.ticket = next(self._tickets)
        order = entry.profile.at["queue_sort"][0].queue_sort(entry.pod, entry.since)
        heapq.heappush(self._heap, (order, entry.ticket, entry))
        self._filled.set()

    def _park(self, entry: Entry, stage: Stage, plugins: set[str], cause: str) -> None:
        self._move(entry, stage, cause)
        for plugin in plugins:
            self.also_refused_by(entry, plugin)

    def _move(self, entry: Entry, stage: Stage, cause: str = "") -> None:
        while entry.refused_by:
            del self.parked[entry.profile.name, entry.refused_by.pop()][entry.pod.uid]
        if entry.timer:
            entry.timer.cancel()
            entry.timer = None
        self.sizes[entry.stage] -= 1
        self.sizes[stage] += 1
        entry.stage = stage
        if cause:
            self._metrics.count_incoming(stage.value, cause)
