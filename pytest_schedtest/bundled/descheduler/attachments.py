"""Which nodes could not attach a pod's volumes, because of the limits in their CSINodes."""

from collections import defaultdict
from collections.abc import Iterator

from pytest_schedtest.bundled.attach_limits import Disk, disk_of_claim, disk_of_volume, limits_of
from pytest_schedtest.bundled.descheduler.node_sets import NodeSet, union
from pytest_schedtest.bundled.descheduler.snapshot import Node, Resident, Snapshot
from pytest_schedtest.kube.objects import dig


class Attachments:
    """A volume counts once on a node, whether pods use it or only a VolumeAttachment remains."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._attached_to: dict[Disk, NodeSet] = defaultdict(int)
        self._free_slots: dict[tuple[str, Node], int] = {}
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
            if volume and (disk := disk_of_volume(volume)) and spec["nodeName"] in snapshot.by_name:
                self._attach_disk(disk, snapshot.by_name[spec["nodeName"]])

    def over_limit(self, pod: Resident) -> NodeSet:
        by_driver: dict[str, set[Disk]] = defaultdict(set)
        for disk in self._disks_of(pod):
            by_driver[disk[0]].add(disk)
        return union(self._over_limit(driver, disks) for driver, disks in by_driver.items())

    def attach(self, pod: Resident, node: Node) -> None:
        for disk in self._disks_of(pod):
            self._attach_disk(disk, node)

    def _over_limit(self, driver: str, disks: set[Disk]) -> NodeSet:
        # lacking[n] is the set of nodes that would have to attach at least n of the disks.
        lacking = [~0] + [0] * len(disks)
        for disk in disks:
            for count in range(len(disks), 0, -1):
                lacking[count] |= lacking[count - 1] & ~self._attached_to[disk]
        return union(self._with_free_slots[driver, free] & lacking[free + 1] for free in range(len(disks)))

    def _attach_disk(self, disk: Disk, node: Node) -> None:
        driver = disk[0]
        if not self._attached_to[disk] & node.bit and (free := self._free_slots.get((driver, node))):
            self._free_slots[driver, node] = free - 1
            self._with_free_slots[driver, free] &= ~node.bit
            self._with_free_slots[driver, free - 1] |= node.bit
        self._attached_to[disk] |= node.bit

    def _disks_of(self, pod: Resident) -> Iterator[Disk]:
        snapshot = self._snapshot
        for name in pod.claims:
            if claim := snapshot.claims.get((pod.namespace, name)):
                volume = snapshot.volumes.get(dig(claim, "spec", "volumeName"))
                storage_class = snapshot.storage_classes.get(dig(claim, "spec", "storageClassName"))
                if disk := disk_of_claim(claim, volume, storage_class):
                    yield disk
