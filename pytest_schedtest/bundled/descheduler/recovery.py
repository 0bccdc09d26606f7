"""Decides when the evicted pods have been replaced."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pytest_schedtest.bundled.descheduler.snapshot import PlacedPod, owner_of


class RecoveryTracker:
    """Tracks whether each workload, of any owner kind, again has as many placed and ready pods as before."""

    def __init__(self, evicted: Sequence[PlacedPod], before: Iterable[PlacedPod]) -> None:
        self._evicted = {pod.uid for pod in evicted}
        self._sources = {(pod.workload, pod.node) for pod in evicted if owner_of(pod.obj)}
        self._workloads = {workload for workload, _ in self._sources}
        # Each counter holds the difference from before the evictions.
        self._placed: Counter[str] = Counter()
        self._ready: Counter[str] = Counter()
        self._on_node: Counter[tuple[str, str]] = Counter()
        for pod in before:
            self._count(pod, -1)

    @property
    def is_complete(self) -> bool:
        return all(difference >= 0 for difference in (*self._placed.values(), *self._ready.values()))

    @property
    def has_helped(self) -> bool:
        """Whether every node that lost a pod now has fewer pods of that workload."""
        return all(self._on_node[source] < 0 for source in self._sources)

    def observe(self, pod: PlacedPod, sign: int) -> None:
        """Counts a version of a placed pod: with 1 when it appears, and with -1 when it goes."""
        if pod.uid not in self._evicted and not pod.terminating:
            self._count(pod, sign)

    def _count(self, pod: PlacedPod, sign: int) -> None:
        if pod.workload in self._workloads:
            self._placed[pod.workload] += sign
            self._ready[pod.workload] += sign if pod.ready else 0
            self._on_node[pod.workload, pod.node] += sign
