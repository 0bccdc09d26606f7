"""Keeps a pod waiting until a custom resource exists. It uses only the public plugin API."""

from collections.abc import Iterable
from typing import Any

from pytest_schedtest.bundled.scheduler.sdk import Handle, Plugin, Pod, Refusal, Resource, State, Wake

PREREQUISITES = Resource("sched.test", "v1", "prerequisites", "Prerequisite", namespaced=True)


class Prerequisite(Plugin):
    """Refuses a pod labelled `sched.test/needs: NAME` until its namespace has a Prerequisite NAME."""

    name = "Prerequisite"

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self._present = handle.watch(PREREQUISITES)

    def pre_filter(self, pod: Pod, state: State) -> Refusal | None:
        missing = self._missing(pod)
        return Refusal(f"the Prerequisite {missing} does not exist") if missing else None

    def wakes_on(self) -> Iterable[Wake]:
        return [Wake(PREREQUISITES, lambda pod, _old, _new: not self._missing(pod))]

    def _missing(self, pod: Pod) -> str | None:
        name = pod.labels.get("sched.test/needs")
        return None if (pod.namespace, name) in self._present else name
