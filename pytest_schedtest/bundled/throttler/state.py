"""The state of one throttle: its threshold, and the pods that count against it."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from pytest_schedtest.bundled.scheduler.sdk import Pod
from pytest_schedtest.bundled.throttler.amounts import ThrottleVerdict, verdict_for
from pytest_schedtest.bundled.throttler.selection import SelectorTerm
from pytest_schedtest.bundled.throttler.thresholds import Threshold
from pytest_schedtest.kube.objects import Key, Obj
from pytest_schedtest.kube.pods import Amounts, add_to

_AmountKey = frozenset[tuple[str, int]]


class PodProgress(Enum):
    """How far a pod has come in scheduling."""

    REFUSED = auto()
    RESERVED = auto()
    BOUND = auto()


@dataclass(eq=False)
class TrackedPod:
    """One version of a pod, with its amount and the throttles that select it."""

    pod: Pod
    amount: Amounts
    progress: PodProgress
    throttles: set["ThrottleState"] = field(default_factory=set)

    @cached_property
    def amount_key(self) -> _AmountKey:
        return frozenset(self.amount.items())


class ThrottleState:
    """Sums a throttle's pods: bound pods in `used`, and pods that are being bound in `reserved`."""

    def __init__(self, key: Key) -> None:
        self.key = key
        """The throttle's namespace and name. The namespace is empty for a ClusterThrottle."""
        self.kind = "throttle" if key[0] else "clusterthrottle"
        self.obj: Obj = {}
        self.terms: list[SelectorTerm] = []
        self.problems: list[str] = []
        """The errors in the throttle's selector."""
        self.threshold = Threshold({}, [], None)
        self.used: Amounts = {}
        self.reserved: Amounts = {}
        self.pods: set[TrackedPod] = set()
        self._requesters: Counter[str] = Counter()
        """The number of bound pods that request each resource. `used` lists a resource while any does."""
        self._refused: dict[_AmountKey, tuple[ThrottleVerdict | None, set[TrackedPod]]] = {}
        """The refused pods by amount, with this throttle's verdict. It is None if only others refused."""

    def __str__(self) -> str:
        return "/".join(self.key)

    def verdict(self, amount: Amounts) -> ThrottleVerdict | None:
        return verdict_for(amount, self.threshold.limit, self.used, self.reserved, is_cluster=not self.key[0])

    def add(self, tracked: TrackedPod) -> None:
        self.pods.add(tracked)
        tracked.throttles.add(self)
        if tracked.progress is PodProgress.REFUSED:
            _, alike = self._refused.setdefault(tracked.amount_key, (self.verdict(tracked.amount), set()))
            alike.add(tracked)
        else:
            self._count(tracked, 1)

    def remove(self, tracked: TrackedPod) -> None:
        self.pods.remove(tracked)
        tracked.throttles.remove(self)
        if tracked.progress is not PodProgress.REFUSED:
            self._count(tracked, -1)
            return
        _, alike = self._refused[tracked.amount_key]
        alike.remove(tracked)
        if not alike:
            del self._refused[tracked.amount_key]

    def outdated(self) -> list[TrackedPod]:
        """Returns the refused pods for which this throttle's verdict has changed."""
        groups = self._refused.items()
        return [pod for key, (verdict, pods) in groups if self.verdict(dict(key)) != verdict for pod in pods]

    def _count(self, tracked: TrackedPod, sign: int) -> None:
        if tracked.progress is PodProgress.RESERVED:
            add_to(self.reserved, tracked.amount, sign)
            return
        add_to(self.used, tracked.amount, sign)
        for name in tracked.amount:
            self._requesters[name] += sign
            if not self._requesters[name]:
                del self._requesters[name], self.used[name]
