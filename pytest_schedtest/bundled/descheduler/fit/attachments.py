"""Finds the nodes that can't attach a pod's volumes, because of the limits in their CSINodes."""

from collections import defaultdict
from collections.abc import Iterator

from pytest_schedtest.bundled.attach_limits import VolumeId, id_of_claim, id_of_volume, limits_of
from pytest_schedtest.bundled.descheduler.fit.node_sets import NodeSet, union
from pytest_schedtest.bundled.descheduler.snapshot import ClusterSnapshot, NodeInfo, PlacedPod
from pytest_schedtest.kube.objects import dig


class AttachedVolumes:
    """Tracks each node's attached volumes: those that pods use, and those with only a VolumeAttachment."""

    def __init__(self, snapshot: ClusterSnapshot) -> None:
        self._snapshot = snapshot
        self._attached_to: dict[VolumeId, NodeSet] = defaultdict(int)
        self._free_slots: dict[tuple[str, NodeInfo], int] = {}
        self._with_free_slots: dict[tuple[str, int], NodeSet] = defaultdict(int)
        """For a driver and a number, the nodes that can attach exactly that many more volumes."""
        for node in snapshot.nodes:
            for driver, limit in limits_of(snapshot.csi_nodes.get(node.name)).items():
                self._free_slots[driver, node] = limit
                self._with_free_slots[driver, limit] |= node.bit
            for pod in (*node.pods, *node.nominated):
                self.attach(pod, node)
        for spec in (attachment["spec"] for attachment in snapshot.attachments):
            volume = snapshot.volumes.get(dig(spec, "source", "persistentVolumeName"))
            if volume and (volume_id := id_of_volume(volume)) and spec["nodeName"] in snapshot.by_name:
                self._attach_volume(volume_id, snapshot.by_name[spec["nodeName"]])

    def over_limit(self, pod: PlacedPod) -> NodeSet:
        by_driver: dict[str, set[VolumeId]] = defaultdict(set)
        for volume_id in self._volume_ids_of(pod):
            by_driver[volume_id[0]].add(volume_id)
        return union(self._over_limit(driver, volume_ids) for driver, volume_ids in by_driver.items())

    def attach(self, pod: PlacedPod, node: NodeInfo) -> None:
        for volume_id in self._volume_ids_of(pod):
            self._attach_volume(volume_id, node)

    def _over_limit(self, driver: str, volume_ids: set[VolumeId]) -> NodeSet:
        # lacking[n] is the set of nodes that would have to attach at least n of the volumes.
        lacking = [~0] + [0] * len(volume_ids)
        for volume_id in volume_ids:
            for count in range(len(volume_ids), 0, -1):
                lacking[count] |= lacking[count - 1] & ~self._attached_to[volume_id]
        return union(
            self._with_free_slots[driver, free] & lacking[free + 1] for free in range(len(volume_ids))
        )

    def _attach_volume(self, volume_id: VolumeId, node: NodeInfo) -> None:
        driver = volume_id[0]
        if not self._attached_to[volume_id] & node.bit and (free := self._free_slots.get((driver, node))):
            self._free_slots[driver, node] = free - 1
            self._with_free_slots[driver, free] &= ~node.bit
            self._with_free_slots[driver, free - 1] |= node.bit
        self._attached_to[volume_id] |= node.bit

    def _volume_ids_of(self, pod: PlacedPod) -> Iterator[VolumeId]:
        snapshot = self._snapshot
        for name in pod.claims:
            if claim := snapshot.claims.get((pod.namespace, name)):
                volume = snapshot.volumes.get(dig(claim, "spec", "volumeName"))
                storage_class = snapshot.storage_classes.get(dig(claim, "spec", "storageClassName"))
                if volume_id := id_of_claim(claim, volume, storage_class):
                    yield volume_id
