"""Keeps pods that have scheduling gates out of the queue."""

from collections.abc import Iterable

from pytest_schedtest.bundled.scheduler.sdk import Plugin, Pod, Refusal, Wake
from pytest_schedtest.kube.pods import gates_of


class SchedulingGates(Plugin):
    """Keeps a gated pod out of the queue. The pod is checked again only when the pod itself changes."""

    name = "SchedulingGates"

    def wakes_on(self) -> Iterable[Wake]:
        return []

    def pre_enqueue(self, pod: Pod) -> Refusal | None:
        gates = gates_of(pod.obj)
        return Refusal(f"waiting for the gates {', '.join(gates)}") if gates else None
