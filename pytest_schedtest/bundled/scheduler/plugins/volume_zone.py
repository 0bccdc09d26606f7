"""Volumes that say by their labels which zones they are in."""

from collections.abc import Iterable
from typing import Any

from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import SKIP, Plugin, Refusal, Skip, State, Wake
from pytest_schedtest.bundled.scheduler.plugins.storage import STORAGE_WAKES, Storage, is_relabelled
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.objects import labels_of
from pytest_schedtest.kube.resources import NODES

_SUCCESSORS = {
    f"{prefix}.kubernetes.io/{name}": f"topology.kubernetes.io/{name}"
    for prefix in ("failure-domain.beta", "topology")
    for name in ("zone", "region")
}


class VolumeZone(Plugin):
    """A node with no zone or region label at all is taken to be in a cluster that has just one."""

    name = "VolumeZone"

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self._storage = Storage(handle)

    def wakes_on(self) -> Iterable[Wake]:
        return [*STORAGE_WAKES, Wake(NODES, is_relabelled)]

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        volumes = filter(None, map(self._storage.volume_of, self._storage.claims_of(pod)))
        labels = (pair for volume in volumes for pair in labels_of(volume).items())
        state[self.name] = [(key, value.split("__")) for key, value in labels if key in _SUCCESSORS]
        return None if state[self.name] else SKIP

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        if _SUCCESSORS.keys().isdisjoint(node.labels):
            return None
        for key, values in state[self.name]:
            if node.labels.get(key, node.labels.get(_SUCCESSORS[key])) not in values:
                return Refusal("node(s) were outside a volume's zone")
        return None
