"""Putting volumes in a pod's way."""

from typing import Any

from pytest_schedtest.explore.draft import VALUES, Draft, add
from pytest_schedtest.explore.fit_storage import DRIVER, VOLUME_ZONE
from pytest_schedtest.explore.world import HOME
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


def unready_claim(draft: Draft) -> None:
    lacking = draft.variant("no claim", "no volume", "not bound")
    draft.offer(_volume("vol1"), withheld=lacking == "no volume")
    draft.offer(_claim("vol1", bound=lacking != "not bound"), withheld=lacking == "no claim")
    add(draft.pod, spec=_using("vol1"))


def distant_volume(draft: Draft) -> None:
    volume, key = _volume("vol1"), draft.variant("zone", VOLUME_ZONE)
    if key == VOLUME_ZONE:
        add(volume, metadata={"labels": {key: "a"}})
    else:
        terms = [{"matchExpressions": [{"key": key, "operator": "In", "values": ["a"]}]}]
        add(volume, spec={"nodeAffinity": {"required": {"nodeSelectorTerms": terms}}})
    for node in draft.nodes:
        add(node, labels={key: draft.pick("b", *VALUES)})
    draft.manifests += [volume, _claim("vol1")]
    add(draft.pod, spec=_using("vol1"))


def sole_claim(draft: Draft) -> None:
    draft.manifests += [_volume("vol1", "ReadWriteOncePod"), _claim("vol1", "ReadWriteOncePod")]
    draft.place(draft.pick(*draft.nodes), spec=_using("vol1"))
    add(draft.pod, spec=_using("vol1"))


def storage_class(draft: Draft) -> None:
    if draft.variant("no class", "other zone") == "no class":
        draft.offer(_class(), withheld=True)
    else:
        draft.offer(_class() | {"allowedTopologies": zones("a")})
    for node in draft.nodes:
        add(node, labels={"zone": "b"})
    _await_provisioning(draft)


def storage_capacity(draft: Draft) -> None:
    def capacity(name: str, size: str) -> Obj:
        return manifest(
            _STORAGE, "CSIStorageCapacity", name, storageClassName=_CLASS, nodeTopology={}, capacity=size
        )

    driver = manifest(_STORAGE, "CSIDriver", DRIVER, spec={"storageCapacity": True})
    draft.manifests += [driver, _class(), capacity("scant", "1Mi")]
    draft.offer(capacity("ample", "9Gi"), withheld=True)
    _await_provisioning(draft)


def volume_limit(draft: Draft) -> None:
    del draft.nodes[1:]
    draft.manifests += [
        csi_node("n1", 1),
        *(make(name) for name in ("vol1", "vol2") for make in (_volume, _claim)),
    ]
    if draft.variant("used", "attached") == "used":
        draft.place(draft.nodes[0], spec=_using("vol2"))
    else:
        spec = {"attacher": DRIVER, "nodeName": "n1", "source": {"persistentVolumeName": "vol2"}}
        draft.offer(manifest(_STORAGE, "VolumeAttachment", "vol2", spec=spec, status={"attached": True}))
    add(draft.pod, spec=_using("vol1"))


def _await_provisioning(draft: Draft) -> None:
    claim = _claim("vol1", bound=False)
    add(claim, spec={"storageClassName": _CLASS})
    draft.offer(claim)
    add(draft.pod, spec=_using("vol1"))


def _class() -> Obj:
    return manifest(
        _STORAGE, "StorageClass", _CLASS, provisioner=DRIVER, volumeBindingMode="WaitForFirstConsumer"
    )


def _volume(name: str, mode: str = "ReadWriteOnce") -> Obj:
    spec = {
        "capacity": {"storage": "1Gi"},
        "accessModes": [mode],
        "csi": {"driver": DRIVER, "volumeHandle": name},
        "claimRef": {"namespace": HOME, "name": name},
    }
    return manifest("v1", "PersistentVolume", name, spec=spec, status={"phase": "Bound"})


def _claim(name: str, mode: str = "ReadWriteOnce", *, bound: bool = True) -> Obj:
    spec = {"accessModes": [mode], "resources": {"requests": {"storage": "1Gi"}}, "storageClassName": ""}
    claim = manifest("v1", "PersistentVolumeClaim", name, spec=spec)
    if bound:
        add(claim, metadata={"annotations": BOUND}, spec={"volumeName": name})
    return claim


def _using(claim: str) -> Obj:
    return {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": claim}}]}
