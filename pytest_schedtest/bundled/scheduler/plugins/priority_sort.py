"""The order of the queue."""

from pytest_schedtest.bundled.scheduler.plugin import Plugin
from pytest_schedtest.bundled.scheduler.pods import Pod


class PrioritySort(Plugin):
    """Highest priority first, then the pod that has waited longest."""

    name = "PrioritySort"

    def queue_sort(self, pod: Pod, since: float) -> tuple[float, ...]:
        return -pod.priority, since
