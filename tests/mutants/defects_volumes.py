"""Defects in the volume plugins."""

from unittest import mock

from mutation import IGNORED_FIELD, MISSED_WAKE_UP, OTHER, added, around, deafen, mutant, nothing, replace

from pytest_schedtest.bundled.scheduler.interface import SKIP
from pytest_schedtest.bundled.scheduler.plugins import volume_binding, volume_matching
from pytest_schedtest.bundled.scheduler.plugins.volume_binding import VolumeBinding
from pytest_schedtest.bundled.scheduler.plugins.volume_limits import NodeVolumeLimits
from pytest_schedtest.bundled.scheduler.plugins.volume_restrictions import VolumeRestrictions
from pytest_schedtest.bundled.scheduler.plugins.volume_zone import VolumeZone
from pytest_schedtest.kube.resources import (
    ATTACHMENTS,
    CAPACITIES,
    CLAIMS,
    CSI_DRIVERS,
    CSI_NODES,
    NODES,
    PODS,
    STORAGE_CLASSES,
    VOLUMES,
)


@mutant(MISSED_WAKE_UP, "requeue-claim-becomes-usable[claim-created, claim-bound, claim-replaced]")
def claims_unheard():
    """A change to its claim does not wake a pod."""
    deafen(VolumeBinding, CLAIMS)


@mutant(
    MISSED_WAKE_UP,
    "requeue-claim-becomes-usable[volume-created]",
    "requeue-volume-offered",
    "requeue-volume-affinity-updated",
    "requeue-volume-within-reach[volume-replaced]",
)
def volumes_unheard():
    """A change to a volume wakes no pod that lacks one."""
    deafen(VolumeBinding, VOLUMES)


@mutant(MISSED_WAKE_UP, "requeue-claim-can-be-provisioned[class-created, topologies-corrected]")
def storage_classes_unheard():
    """A change to a storage class wakes nobody."""
    deafen(VolumeBinding, STORAGE_CLASSES)


@mutant(
    MISSED_WAKE_UP,
    "requeue-claim-can-be-provisioned[node-relabelled]",
    "requeue-volume-within-reach[node-relabelled, node-joins]",
    "requeue-volume-zone-matches[node-relabelled, node-joins]",
)
def nodes_unheard_by_volumes():
    """A change to the nodes wakes no pod that a volume kept out."""
    for plugin in (VolumeBinding, VolumeZone):
        deafen(plugin, NODES)


@mutant(MISSED_WAKE_UP, "requeue-storage-capacity-appears[capacity-raised, capacity-published]")
def storage_capacity_unheard():
    """A change to a CSIStorageCapacity wakes nobody."""
    deafen(VolumeBinding, CAPACITIES)


@mutant(MISSED_WAKE_UP, "requeue-storage-capacity-appears[tracking-switched-off]")
def drivers_unheard():
    """A change to a CSIDriver wakes nobody."""
    deafen(VolumeBinding, CSI_DRIVERS)


@mutant(MISSED_WAKE_UP, "requeue-volume-zone-matches[volume-relabelled]")
def volume_zone_unheard():
    """A change to a volume's zone label wakes nobody."""
    deafen(VolumeZone, VOLUMES)


@mutant(MISSED_WAKE_UP, "requeue-attachment-deleted")
def attachments_unheard():
    """A VolumeAttachment's going wakes nobody."""
    deafen(NodeVolumeLimits, ATTACHMENTS)


@mutant(MISSED_WAKE_UP, "requeue-volume-limit-lifted[csi-node-replaced]")
def volume_limit_unheard():
    """A change to a CSINode wakes nobody."""
    deafen(NodeVolumeLimits, CSI_NODES)


@mutant(MISSED_WAKE_UP, "requeue-volume-limit-lifted[node-joins]")
def new_node_unheard_by_volume_limits():
    """A new node, with its CSINode, wakes no pod that a volume limit kept out."""
    for resource in (NODES, CSI_NODES):
        deafen(NodeVolumeLimits, resource, added)


@mutant(MISSED_WAKE_UP, "requeue-volume-limit-lifted[node-joins-last]")
def only_csi_nodes_heard():
    """A pod that a volume limit kept out is woken by a new CSINode, and not by a new node."""
    deafen(NodeVolumeLimits, NODES)


@mutant(MISSED_WAKE_UP, "requeue-volume-limit-lifted[user-deleted]", "requeue-sole-claim-freed[deleted]")
def volume_users_going_unheard():
    """A pod's going wakes no pod that its volumes kept out."""
    for plugin in (NodeVolumeLimits, VolumeRestrictions):
        deafen(plugin, PODS)


@mutant(IGNORED_FIELD, "placement-attachment-counts")
def attachments_uncounted():
    """Only the volumes of a node's pods count against its limit."""

    @around(NodeVolumeLimits, "pre_filter")
    def _(original, self, pod, state):
        with mock.patch.object(self, "_attachments", {}):
            return original(self, pod, state)


@mutant(OTHER, "placement-volume-limit")
def shared_volume_counted_twice():
    """A volume counts against the limit once for each pod that uses it."""

    @around(NodeVolumeLimits, "_volume_ids_of")
    def _(original, self, pod):
        return ((driver, handle + pod.uid) for driver, handle in original(self, pod))


@mutant(OTHER, "placement-bind-waits-for-provisioning")
def bound_before_provisioning():
    """A pod is bound as soon as its volume has been asked for."""
    replace(VolumeBinding, "_is_done", lambda *_: True)


@mutant(IGNORED_FIELD, "placement-bind-waits-for-provisioning")
def allowed_topologies_ignored():
    """A class's `allowedTopologies` is not read."""

    @around(volume_matching, "can_provision")
    def _(original, storage_class, labels):
        return original(storage_class | {"allowedTopologies": None}, labels)


@mutant(IGNORED_FIELD, "placement-claim-not-ready[being-deleted]")
def claims_deletion_ignored():
    """A claim that is being deleted is taken to be usable."""
    replace(volume_binding, "is_terminating", lambda _: False)


@mutant(OTHER, "placement-claim-not-ready[missing, not-bound]")
def unusable_claim_passed_over():
    """A claim that can't be used is taken to set no condition."""

    @around(VolumeBinding, "pre_filter")
    def _(original, self, pod, state):
        return (
            SKIP if any(self._claim_problem(pod, name) for name in pod.claims) else original(self, pod, state)
        )


@mutant(IGNORED_FIELD, "placement-sole-claim")
def read_write_once_pod_ignored():
    """The access mode ReadWriteOncePod is not read."""
    replace(VolumeRestrictions, "pre_filter", lambda *_: SKIP)


@mutant(IGNORED_FIELD, "placement-waiting-claim-gets-volume")
def claims_size_ignored():
    """A volume of any size is taken to serve a claim."""
    replace(volume_matching, "requested_size", lambda _: 0)


@mutant(IGNORED_FIELD, "placement-volume-basic")
def volumes_reachable_everywhere():
    """A volume keeps a pod off no node."""
    replace(VolumeBinding, "filter", nothing)


@mutant(IGNORED_FIELD, "placement-volume-limit-basic")
def volume_limits_ignored():
    """A CSINode's limit keeps a pod off no node."""
    replace(NodeVolumeLimits, "filter", nothing)
