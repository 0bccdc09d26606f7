"""The base class and the queueing hints that the volume plugins share."""

from collections.abc import Iterator
from typing import Any

from pytest_schedtest.bundled.scheduler.sdk import Handle, Plugin, Pod, Wake
from pytest_schedtest.kube.objects import Obj, annotations_of, key_of, labels_of
from pytest_schedtest.kube.resources import CLAIMS, STORAGE_CLASSES, VOLUMES


class VolumePlugin(Plugin):
    """A plugin that watches PersistentVolumeClaims, PersistentVolumes and StorageClasses."""

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self._claims = handle.watch(CLAIMS)
        self._volumes = handle.watch(VOLUMES)
        self._classes = handle.watch(STORAGE_CLASSES)

    def _claims_of(self, pod: Pod) -> Iterator[Obj]:
        """Yields the pod's claims that exist."""
        return filter(None, (self._claims.get((pod.namespace, name)) for name in pod.claims))

    def _volume_of(self, claim: Obj) -> Obj | None:
        return self._volumes.get(("", claim["spec"].get("volumeName", "")))

    def _class_of(self, claim: Obj) -> Obj | None:
        return self._classes.get(("", class_name(claim)))


def class_name(claim_or_volume: Obj) -> str:
    old_style = annotations_of(claim_or_volume).get("volume.beta.kubernetes.io/storage-class")
    return str(old_style or claim_or_volume["spec"].get("storageClassName") or "")


def is_bound(claim: Obj) -> bool:
    is_completed = "pv.kubernetes.io/bind-completed" in annotations_of(claim)
    return is_completed and bool(claim["spec"].get("volumeName"))


def is_own_claim(pod: Pod, old: Obj | None, new: Obj | None) -> bool:
    namespace, name = key_of(new or old or {})
    return namespace == pod.namespace and name in pod.claims


def is_relabelled(_: Pod, old: Obj | None, new: Obj | None) -> bool:
    """Returns whether the object is new or its labels have changed."""
    return new is not None and (old is None or labels_of(old) != labels_of(new))


def differs(_: Pod, old: Obj | None, new: Obj | None) -> bool:
    """Returns whether the object has changed. Of its metadata, only the labels are compared."""

    def substance(obj: Obj | None) -> object:
        return obj and (labels_of(obj), {key: value for key, value in obj.items() if key != "metadata"})

    return substance(old) != substance(new)


STORAGE_WAKES = [Wake(CLAIMS, is_own_claim), Wake(VOLUMES, differs), Wake(STORAGE_CLASSES, differs)]
