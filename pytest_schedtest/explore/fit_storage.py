"""Checks the scheduling rules that depend on a pod's volumes."""

from collections.abc import Iterator

from pytest_schedtest.explore.cluster_model import ClusterModel
from pytest_schedtest.kube.objects import Obj, dig, labels_of, name_of
from pytest_schedtest.kube.quantity import milli
from pytest_schedtest.kube.selectors import selects_node

DRIVER = "disk.sched.test"
VOLUME_ZONE = "topology.kubernetes.io/zone"


def claims_of(pod: Obj) -> list[str]:
    return [volume["persistentVolumeClaim"]["claimName"] for volume in pod["spec"].get("volumes", ())]


def unbound_claims(cluster: ClusterModel, pod: Obj) -> list[Obj]:
    claims = (cluster.get("PersistentVolumeClaim", name) for name in claims_of(pod))
    return [claim for claim in claims if claim and not claim["spec"].get("volumeName")]


def storage_rules(cluster: ClusterModel, pod: Obj, node: Obj, *, lenient: bool) -> Iterator[str]:
    for name in claims_of(pod):
        claim = cluster.get("PersistentVolumeClaim", name)
        if not claim:
            yield "claim"
        elif not claim["spec"].get("volumeName"):
            yield from _provisioning_rules(cluster, claim, node)
        elif volume := cluster.get("PersistentVolume", claim["spec"]["volumeName"]):
            yield from _volume_rules(volume, node, lenient=lenient)
            is_exclusive = "ReadWriteOncePod" in claim["spec"]["accessModes"]
            if is_exclusive and any(name in claims_of(other) for other in cluster.bound_pods):
                yield "sole-claim"
        else:
            yield "claim"
    if claims_of(pod) and cluster.all("CSINode") and _is_over_limit(cluster, pod, node, lenient=lenient):
        yield "volume-limit"


def _provisioning_rules(cluster: ClusterModel, claim: Obj, node: Obj) -> Iterator[str]:
    storage_class = cluster.get("StorageClass", claim["spec"].get("storageClassName"))
    if not storage_class:
        yield "claim"
        return
    for term in storage_class.get("allowedTopologies") or ():
        if any(labels_of(node).get(one["key"]) not in one["values"] for one in term["matchLabelExpressions"]):
            yield "storage-class"
    wanted = milli(claim["spec"]["resources"]["requests"]["storage"])
    is_tracked = dig(cluster.get("CSIDriver", DRIVER), "spec", "storageCapacity")
    if is_tracked and not any(milli(one["capacity"]) >= wanted for one in cluster.all("CSIStorageCapacity")):
        yield "storage-capacity"


def _volume_rules(volume: Obj, node: Obj, *, lenient: bool) -> Iterator[str]:
    if not selects_node(dig(volume, "spec", "nodeAffinity", "required"), node):
        yield "volume-affinity"
    zone = labels_of(volume).get(VOLUME_ZONE)
    if zone and labels_of(node).get(VOLUME_ZONE, zone if lenient else None) != zone:
        yield "volume-zone"


def _is_over_limit(cluster: ClusterModel, pod: Obj, node: Obj, *, lenient: bool) -> bool:
    """Returns whether the pod would exceed the node's attach limit. Claims share their volumes' names."""
    csi_node = cluster.get("CSINode", name_of(node))
    if not csi_node:
        return not lenient
    attached = {name for user in (pod, *cluster.pods_on(node)) for name in claims_of(user)}
    for attachment in cluster.all("VolumeAttachment"):
        if attachment["spec"]["nodeName"] == name_of(node):
            attached.add(attachment["spec"]["source"]["persistentVolumeName"])
    return bool(len(attached) > csi_node["spec"]["drivers"][0]["allocatable"]["count"])
