"""Generates volumes, claims and storage classes that block the pending pod."""

from functools import partial
from typing import Any

from pytest_schedtest.explore.builder import LABEL_VALUES, ClusterBuilder, merge_into
from pytest_schedtest.explore.cluster_model import OWN_NAMESPACE
from pytest_schedtest.explore.fit_storage import DRIVER, VOLUME_ZONE
from pytest_schedtest.kube.objects import Obj

BOUND = {"pv.kubernetes.io/bind-completed": "yes"}

_STORAGE = "storage.k8s.io/v1"
_CLASS = "late"


def manifest(version: str, kind: str, name: str, **parts: Any) -> Obj:
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, **parts}


def csi_node(name: str, limit: int) -> Obj:
    drivers = [{"name": DRIVER, "nodeID": name, "allocatable": {"count": limit}}]
    return manifest(_STORAGE, "CSINode", name, spec={"drivers": drivers})


def zones(value: str) -> list[Obj]:
    return [{"matchLabelExpressions": [{"key": "zone", "values": [value]}]}]


def unready_claim(builder: ClusterBuilder) -> None:
    lacking = builder.variant("no claim", "no volume", "not bound")
    builder.add_manifest(_volume("vol1"), missing=lacking == "no volume")
    builder.add_manifest(_claim("vol1", bound=lacking != "not bound"), missing=lacking == "no claim")
    merge_into(builder.pod, spec=_using("vol1"))


def volume_in_other_zone(builder: ClusterBuilder) -> None:
    volume, key = _volume("vol1"), builder.variant("zone", VOLUME_ZONE)
    if key == VOLUME_ZONE:
        merge_into(volume, metadata={"labels": {key: "a"}})
    else:
        terms = [{"matchExpressions": [{"key": key, "operator": "In", "values": ["a"]}]}]
        merge_into(volume, spec={"nodeAffinity": {"required": {"nodeSelectorTerms": terms}}})
    for node in builder.nodes:
        merge_into(node, labels={key: builder.pick("b", *LABEL_VALUES)})
    builder.manifests += [volume, _claim("vol1")]
    merge_into(builder.pod, spec=_using("vol1"))


def exclusive_claim(builder: ClusterBuilder) -> None:
    builder.manifests += [_volume("vol1", "ReadWriteOncePod"), _claim("vol1", "ReadWriteOncePod")]
    builder.add_bound_pod(builder.pick(*builder.nodes), spec=_using("vol1"))
    merge_into(builder.pod, spec=_using("vol1"))


def storage_class(builder: ClusterBuilder) -> None:
    if builder.variant("no class", "other zone") == "no class":
        builder.add_manifest(_class(), missing=True)
    else:
        builder.add_manifest(_class() | {"allowedTopologies": zones("a")})
    for node in builder.nodes:
        merge_into(node, labels={"zone": "b"})
    _use_unprovisioned_claim(builder)


def storage_capacity(builder: ClusterBuilder) -> None:
    capacity = partial(manifest, _STORAGE, "CSIStorageCapacity", storageClassName=_CLASS, nodeTopology={})
    driver = manifest(_STORAGE, "CSIDriver", DRIVER, spec={"storageCapacity": True})
    builder.manifests += [driver, _class(), capacity("scant", capacity="1Mi")]
    builder.add_manifest(capacity("ample", capacity="9Gi"), missing=True)
    _use_unprovisioned_claim(builder)


def volume_limit(builder: ClusterBuilder) -> None:
    del builder.nodes[1:]
    builder.manifests += [csi_node("n1", 1), _volume("vol1"), _claim("vol1"), _volume("vol2"), _claim("vol2")]
    if builder.variant("used", "attached") == "used":
        builder.add_bound_pod(builder.nodes[0], spec=_using("vol2"))
    else:
        spec = {"attacher": DRIVER, "nodeName": "n1", "source": {"persistentVolumeName": "vol2"}}
        attachment = manifest(_STORAGE, "VolumeAttachment", "vol2", spec=spec, status={"attached": True})
        builder.add_manifest(attachment)
    merge_into(builder.pod, spec=_using("vol1"))


def _use_unprovisioned_claim(builder: ClusterBuilder) -> None:
    claim = _claim("vol1", bound=False)
    merge_into(claim, spec={"storageClassName": _CLASS})
    builder.add_manifest(claim)
    merge_into(builder.pod, spec=_using("vol1"))


def _class() -> Obj:
    mode = "WaitForFirstConsumer"
    return manifest(_STORAGE, "StorageClass", _CLASS, provisioner=DRIVER, volumeBindingMode=mode)


def _volume(name: str, mode: str = "ReadWriteOnce") -> Obj:
    spec = {
        "capacity": {"storage": "1Gi"},
        "accessModes": [mode],
        "csi": {"driver": DRIVER, "volumeHandle": name},
        "claimRef": {"namespace": OWN_NAMESPACE, "name": name},
    }
    return manifest("v1", "PersistentVolume", name, spec=spec, status={"phase": "Bound"})


def _claim(name: str, mode: str = "ReadWriteOnce", *, bound: bool = True) -> Obj:
    spec = {"accessModes": [mode], "resources": {"requests": {"storage": "1Gi"}}, "storageClassName": ""}
    claim = manifest("v1", "PersistentVolumeClaim", name, spec=spec)
    if bound:
        merge_into(claim, metadata={"annotations": BOUND}, spec={"volumeName": name})
    return claim


def _using(claim: str) -> Obj:
    return {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]}
