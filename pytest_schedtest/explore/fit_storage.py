"""The rules about volumes."""

from collections.abc import Iterator

from pytest_schedtest.explore.world import World
from pytest_schedtest.kube.objects import Obj, dig, labels_of, name_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.quantity import milli
from pytest_schedtest.kube.selectors import selects_node

DRIVER = "disk.sched.test"
VOLUME_ZONE = "topology.kubernetes.io/zone"


def claims_of(pod: Obj) -> list[str]:
    return [volume["persistentVolumeClaim"]["claimName"] for volume in pod["spec"].get("volumes", ())]


def unbound_claims(world: World, pod: Obj) -> list[Obj]:
    claims = (world.get("PersistentVolumeClaim", name) for name in claims_of(pod))
    return [claim for claim in claims if claim and not claim["spec"].get("volumeName")]


def storage_obstacles(world: World, pod: Obj, node: Obj, *, lenient: bool) -> Iterator[str]:
    for name in claims_of(pod):
        claim = world.get("PersistentVolumeClaim", name)
        if not claim:
            yield "claim"
        elif not claim["spec"].get("volumeName"):
            yield from _provisioning_obstacles(world, claim, node)
        elif volume := world.get("PersistentVolume", claim["spec"]["volumeName"]):
            yield from _volume_obstacles(volume, node, lenient=lenient)
            is_sole = "ReadWriteOncePod" in claim["spec"]["accessModes"]
            if is_sole and any(name in claims_of(other) for other in world.placed):
                yield "sole-claim"
        else:
            yield "claim"
    if claims_of(pod) and world.all("CSINode") and _is_over_limit(world, pod, node, lenient=lenient):
        yield "volume-limit"


def _provisioning_obstacles(world: World, claim: Obj, node: Obj) -> Iterator[str]:
    storage_class = world.get("StorageClass", claim["spec"].get("storageClassName"))
    if not storage_class:
        yield "claim"
        return
    for term in storage_class.get("allowedTopologies") or ():
        if any(labels_of(node).get(one["key"]) not in one["values"] for one in term["matchLabelExpressions"]):
            yield "storage-class"
    wanted = milli(claim["spec"]["resources"]["requests"]["storage"])
    is_tracked = dig(world.get("CSIDriver", DRIVER), "spec", "storageCapacity")
    if is_tracked and not any(milli(one["capacity"]) >= wanted for one in world.all("CSIStorageCapacity")):
        yield "storage-capacity"


def _volume_obstacles(volume: Obj, node: Obj, *, lenient: bool) -> Iterator[str]:
    if not selects_node(dig(volume, "spec", "nodeAffinity", "required"), node):
        yield "volume-affinity"
    zone = labels_of(volume).get(VOLUME_ZONE)
    if zone and labels_of(node).get(VOLUME_ZONE, zone if lenient else None) != zone:
        yield "volume-zone"


def _is_over_limit(world: World, pod: Obj, node: Obj, *, lenient: bool) -> bool:
    """A claim and its volume have one name."""
    csi_node = world.get("CSINode", name_of(node))
    if not csi_node:
        return not lenient
    users = [pod, *(other for other in world.placed if node_of(other) == name_of(node))]
    attached = {name for user in users for name in claims_of(user)}
    attachments = (one["spec"] for one in world.all("VolumeAttachment"))
    attached |= {
        one["source"]["persistentVolumeName"] for one in attachments if one["nodeName"] == name_of(node)
    }
    return bool(len(attached) > csi_node["spec"]["drivers"][0]["allocatable"]["count"])
