"""kube-scheduler's main metrics, under its names."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

_SECONDS = [0.001 * 2**power for power in range(15)]
_FEW = [1, 2, 4, 8, 16, 32, 64]
_QUEUES = ("active", "backoff", "unschedulable", "gated")


class Metrics:
    """They outlast a term as leader."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self.pending: Mapping[Any, int] = {}
        """The sizes of the queue, by stage."""
        own: dict[str, Any] = {"namespace": "scheduler", "registry": self.registry}
        outcome = ["profile", "result"]
        self._attempts = cache(
            Counter("schedule_attempts", "Attempts to schedule a pod.", outcome, **own).labels
        )
        self._durations = cache(
            Histogram(
                "scheduling_attempt_duration_seconds",
                "Time for one attempt.",
                outcome,
                buckets=_SECONDS,
                **own,
            ).labels
        )
        self._incoming = cache(
            Counter("queue_incoming_pods", "Pods that entered a queue.", ["queue", "event"], **own).labels
        )
        self._waits = Histogram(
            "permit_wait_duration_seconds", "Time at Permit.", ["result"], buckets=_SECONDS, **own
        )
        self._tries = Histogram(
            "pod_scheduling_attempts", "Attempts that a bound pod took.", buckets=_FEW, **own
        )
        self.preemptions = Counter("preemption_attempts", "Searches for pods to preempt.", **own)
        self.victims = Histogram("preemption_victims", "Victims of one preemption.", buckets=_FEW, **own)
        pending = Gauge("pending_pods", "Pods in each queue.", ["queue"], **own)
        for queue in _QUEUES:
            pending.labels(queue).set_function(partial(self._size, queue))

    def count_attempt(self, profile: str, result: str, seconds: float, number: int) -> None:
        self._attempts(profile, result).inc()
        self._durations(profile, result).observe(seconds)
        if result == "scheduled":
            self._tries.observe(number)

    def count_incoming(self, queue: str, event: str) -> None:
        self._incoming(queue, event).inc()

    def count_wait(self, seconds: float, *, allowed: bool) -> None:
        self._waits.labels("Success" if allowed else "Unschedulable").observe(seconds)

    def _size(self, queue: str) -> float:
        return sum(size for stage, size in self.pending.items() if stage.value == queue)
