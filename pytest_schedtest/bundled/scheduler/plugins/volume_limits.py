"""How many volumes of each driver a node can have attached."""

from collections.abc import Iterable, Iterator
from typing import Any

from pytest_schedtest.bundled.attach_limits import Disk, disk_of_claim, disk_of_volume, limits_of
from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import SKIP, Plugin, Refusal, Skip, State, Wake
from pytest_schedtest.bundled.scheduler.plugins.storage import Storage, differs
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.resources import (
    ATTACHMENTS,
    CLAIMS,
    CSI_NODES,
    NODES,
    PODS,
    STORAGE_CLASSES,
    VOLUMES,
)


class NodeVolumeLimits(Plugin):
    """A volume counts once, whether pods use it or only a VolumeAttachment remains."""

    name = "NodeVolumeLimits"

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self._storage = Storage(handle)
        self._csi_nodes = handle.watch(CSI_NODES)
        self._attachments = handle.watch(ATTACHMENTS)

    def wakes_on(self) -> Iterable[Wake]:
        """Other pods' claims count too, so a change to any may matter."""
        return [
            Wake(PODS, self.user_moved),
            Wake(NODES, lambda _, old, __: old is None),
            Wake(ATTACHMENTS, lambda _, old, new: old is None or new is None),
            *(Wake(resource, differs) for resource in (CSI_NODES, CLAIMS, VOLUMES, STORAGE_CLASSES)),
        ]

    def user_moved(self, _: Pod, old: Pod | None, new: Pod | None) -> bool:
        """One that arrives may bring a volume that the pod would share."""
        return (old and old.node) != (new and new.node) and any(
            other and other.claims for other in (old, new)
        )

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        wanted = set(self._disks_of(pod))
        if not wanted or not self._csi_nodes:
            return SKIP
        attached: dict[str, set[Disk]] = {}
        for spec in (attachment["spec"] for attachment in self._attachments.values()):
            volume = self._storage.volumes.get(("", spec["source"].get("persistentVolumeName", "")))
            if volume and (disk := disk_of_volume(volume)):
                attached.setdefault(spec["nodeName"], set()).add(disk)
        state[self.name] = wanted, attached
        return None

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        wanted, attached = state[self.name]
        limits = limits_of(self._csi_nodes.get(("", node.name)))
        if not limits:
            return None
        present = {disk for other in node.pods.values() for disk in self._disks_of(other)}
        # The attachments of preempted pods will follow them.
        leaving = {disk for other, sign in node.supposed if sign < 0 for disk in self._disks_of(other)}
        present |= attached.get(node.name, set()) - leaving
        for driver in {driver for driver, _ in wanted - present} & limits.keys():
            if sum(disk[0] == driver for disk in present | wanted) > limits[driver]:
                return Refusal("node(s) would exceed their volume limit", resolvable=True)
        return None

    def _disks_of(self, pod: Pod) -> Iterator[Disk]:
        for claim in self._storage.claims_of(pod):
            if disk := disk_of_claim(claim, self._storage.volume_of(claim), self._storage.class_of(claim)):
                yield disk
