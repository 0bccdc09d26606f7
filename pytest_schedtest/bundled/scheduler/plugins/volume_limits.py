"""Checks that a node has the CSI drivers of a pod's volumes, and that they can attach those volumes."""

from collections.abc import Iterable, Iterator
from typing import Any

from pytest_schedtest.bundled.attach_limits import VolumeId, id_of_claim, id_of_volume, limits_of
from pytest_schedtest.bundled.scheduler.interface import NODE_ADDED, Skip
from pytest_schedtest.bundled.scheduler.plugins.storage import VolumePlugin, differs
from pytest_schedtest.bundled.scheduler.sdk import SKIP, Handle, Node, Pod, Refusal, State, Wake
from pytest_schedtest.kube.objects import dig
from pytest_schedtest.kube.resources import (
    ATTACHMENTS,
    CLAIMS,
    CSI_DRIVERS,
    CSI_NODES,
    PODS,
    STORAGE_CLASSES,
    VOLUMES,
)


class NodeVolumeLimits(VolumePlugin):
    """Refuses a node that would exceed its CSI attach limit. Volumes with only a VolumeAttachment count.

    Also refuses a node that lacks a driver whose CSIDriver sets `preventPodSchedulingIfMissing`. The API
    server drops that field unless the feature gate VolumeLimitScaling is on.
    """

    name = "NodeVolumeLimits"

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self._csi_nodes = handle.watch(CSI_NODES)
        self._drivers = handle.watch(CSI_DRIVERS)
        self._attachments = handle.watch(ATTACHMENTS)

    def wakes_on(self) -> Iterable[Wake]:
        # Other pods' claims count towards the limit too, so a change to any claim may help.
        return [
            Wake(PODS, self.user_moved),
            NODE_ADDED,
            Wake(ATTACHMENTS, lambda _, old, new: old is None or new is None),
            *(
                Wake(resource, differs)
                for resource in (CSI_DRIVERS, CSI_NODES, CLAIMS, VOLUMES, STORAGE_CLASSES)
            ),
        ]

    def user_moved(self, _: Pod, old: Pod | None, new: Pod | None) -> bool:
        """Queueing hint: returns whether a pod with claims left a node, or came and may share a volume."""
        has_claims = any(other and other.claims for other in (old, new))
        return has_claims and (old and old.node) != (new and new.node)

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        wanted = set(self._volume_ids_of(pod))
        required = {driver for driver, _ in wanted if self._must_be_installed(driver)}
        if not (required or (wanted and self._csi_nodes)):
            return SKIP
        attached: dict[str, set[VolumeId]] = {}
        for spec in (attachment["spec"] for attachment in self._attachments.values()):
            volume = self._volumes.get(("", spec["source"].get("persistentVolumeName", "")))
            if volume and (volume_id := id_of_volume(volume)):
                attached.setdefault(spec["nodeName"], set()).add(volume_id)
        state[self.name] = wanted, required, attached
        return None

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        wanted, required, attached = state[self.name]
        csi_node = self._csi_nodes.get(("", node.name))
        if missing := required - {driver["name"] for driver in dig(csi_node, "spec", "drivers") or ()}:
            return Refusal(f"node(s) didn't have the CSI driver {min(missing)}")
        limits = limits_of(csi_node)
        if not limits:
            return None
        present = {volume_id for other in node.pods.values() for volume_id in self._volume_ids_of(other)}
        # The volumes of preempted pods will be detached.
        leaving = {
            volume_id for other, sign in node.supposed if sign < 0 for volume_id in self._volume_ids_of(other)
        }
        present |= attached.get(node.name, set()) - leaving
        for driver in {driver for driver, _ in wanted - present} & limits.keys():
            if sum(volume_id[0] == driver for volume_id in present | wanted) > limits[driver]:
                return Refusal("node(s) would exceed their volume limit", resolvable=True)
        return None

    def _must_be_installed(self, driver: str) -> bool:
        return bool(dig(self._drivers.get(("", driver)), "spec", "preventPodSchedulingIfMissing"))

    def _volume_ids_of(self, pod: Pod) -> Iterator[VolumeId]:
        for claim in self._claims_of(pod):
            if found := id_of_claim(claim, self._volume_of(claim), self._class_of(claim)):
                yield found
