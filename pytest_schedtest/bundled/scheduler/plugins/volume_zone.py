"""Keeps a pod in the zones and regions that the labels of its volumes name."""

from collections.abc import Iterable

from pytest_schedtest.bundled.scheduler.interface import Skip
from pytest_schedtest.bundled.scheduler.plugins.storage import STORAGE_WAKES, VolumePlugin, is_relabelled
from pytest_schedtest.bundled.scheduler.sdk import SKIP, Node, Pod, Refusal, State, Wake
from pytest_schedtest.kube.objects import labels_of
from pytest_schedtest.kube.resources import NODES

_SUCCESSORS = {
    f"{prefix}.kubernetes.io/{name}": f"topology.kubernetes.io/{name}"
    for prefix in ("failure-domain.beta", "topology")
    for name in ("zone", "region")
}


class VolumeZone(VolumePlugin):
    """Refuses a node outside a volume's zone or region. A node with no such labels is accepted."""

    name = "VolumeZone"

    def wakes_on(self) -> Iterable[Wake]:
        return [*STORAGE_WAKES, Wake(NODES, is_relabelled)]

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        volumes = filter(None, map(self._volume_of, self._claims_of(pod)))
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
