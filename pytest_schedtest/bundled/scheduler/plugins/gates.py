"""Scheduling gates."""

from collections.abc import Iterable

from pytest_schedtest.bundled.scheduler.plugin import Plugin, Refusal, Wake
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.pods import gates_of


class SchedulingGates(Plugin):
    """A gated pod costs nothing: no change but one to its own spec is even shown to it."""

    name = "SchedulingGates"

    def wakes_on(self) -> Iterable[Wake]:
        return []

    def pre_enqueue(self, pod: Pod) -> Refusal | None:
        gates = gates_of(pod.obj)
        return Refusal(f"waiting for the gates {', '.join(gates)}") if gates else None
