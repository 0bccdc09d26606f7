"""The main metrics of kube-scheduler, with the same names."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

_SECONDS = [0.001 * 2**power for power in range(15)]
_COUNTS = [1, 2, 4, 8, 16, 32, 64]
_QUEUES = ("active", "backoff", "unschedulable", "gated")


class Metrics:
    """Holds the scheduler's Prometheus metrics. They are kept when leadership is lost."""

    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self.pending: Mapping[Any, int] = {}
        """The number of queued pods in each QueueState."""
        counter = partial(Counter, namespace="scheduler", registry=self.registry)
        seconds = partial(Histogram, namespace="scheduler", registry=self.registry, buckets=_SECONDS)
        counts = partial(Histogram, namespace="scheduler", registry=self.registry, buckets=_COUNTS)
        labels = ["profile", "result"]
        attempts = counter("schedule_attempts", "Attempts to schedule a pod.", labels)
        durations = seconds("scheduling_attempt_duration_seconds", "Time for one attempt.", labels)
        incoming = counter("queue_incoming_pods", "Pods that entered a queue.", ["queue", "event"])
        # `labels` is slow, and these three are updated for every pod.
        self._attempts = cache(attempts.labels)
        self._durations = cache(durations.labels)
        self._incoming = cache(incoming.labels)
        self._waits = seconds("permit_wait_duration_seconds", "Time at Permit.", ["result"])
        self._tries = counts("pod_scheduling_attempts", "Attempts that a bound pod took.")
        self.preemptions = counter("preemption_attempts", "Searches for pods to preempt.")
        self.victims = counts("preemption_victims", "Victims of one preemption.")
        pending = Gauge("scheduler_pending_pods", "Pods in each queue.", ["queue"], registry=self.registry)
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
        return sum(size for state, size in self.pending.items() if state.value == queue)
