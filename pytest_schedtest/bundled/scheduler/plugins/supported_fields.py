"""Refusing a pod that asks for what this scheduler can't honour. No profile can switch it off."""

from collections.abc import Iterable

from pytest_schedtest.bundled.scheduler.plugin import Plugin, Refusal, State, Wake
from pytest_schedtest.bundled.scheduler.pods import Pod


class SupportedFields(Plugin):
    """Such a pod is reported as unschedulable. No node is tried for it, so nothing is preempted for it."""

    name = "SupportedFields"

    def wakes_on(self) -> Iterable[Wake]:
        return []

    def pre_filter(self, pod: Pod, state: State) -> Refusal | None:
        if pod.unsupported:
            return Refusal(f"this scheduler does not support {', '.join(pod.unsupported)}")
        return None
