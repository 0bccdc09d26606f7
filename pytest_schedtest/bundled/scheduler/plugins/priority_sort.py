"""Orders the scheduling queue."""

from pytest_schedtest.bundled.scheduler.sdk import Plugin, Pod


class PrioritySort(Plugin):
    """Sorts by priority, highest first, and then by how long a pod has waited."""

    name = "PrioritySort"

    def queue_sort(self, pod: Pod, since: float) -> tuple[float, ...]:
        return -pod.priority, since
