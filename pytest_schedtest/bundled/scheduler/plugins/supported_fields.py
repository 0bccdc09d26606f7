"""Refuses pods with fields that this scheduler does not support. No profile can disable it."""

from collections.abc import Iterable

from pytest_schedtest.bundled.scheduler.sdk import Plugin, Pod, Refusal, State, Wake


class SupportedFields(Plugin):
    """Refuses a pod with unsupported fields at PreFilter, so no node is tried and no pod is preempted."""

    name = "SupportedFields"

    def wakes_on(self) -> Iterable[Wake]:
        return []

    def pre_filter(self, pod: Pod, state: State) -> Refusal | None:
        if pod.unsupported:
            return Refusal(f"this scheduler does not support {', '.join(pod.unsupported)}")
        return None
