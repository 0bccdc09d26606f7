"""Claims, volumes and classes, as the volume plugins all read them."""

from collections.abc import Iterator

from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.plugin import Wake
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.objects import Obj, annotations_of, key_of, labels_of
from pytest_schedtest.kube.resources import CLAIMS, STORAGE_CLASSES, VOLUMES

SELECTED_NODE = "volume.kubernetes.io/selected-node"


class Storage:
    """The objects by namespace and name."""

    def __init__(self, handle: Handle) -> None:
        self.claims = handle.watch(CLAIMS)
        self.volumes = handle.watch(VOLUMES)
        self.classes = handle.watch(STORAGE_CLASSES)

    def claims_of(self, pod: Pod) -> Iterator[Obj]:
        """Those that exist."""
        return filter(None, (self.claims.get((pod.namespace, name)) for name in pod.claims))

    def volume_of(self, claim: Obj) -> Obj | None:
        return self.volumes.get(("", claim["spec"].get("volumeName", "")))

    def class_of(self, claim: Obj) -> Obj | None:
        return self.classes.get(("", class_name(claim)))


def class_name(claim_or_volume: Obj) -> str:
    old_style = annotations_of(claim_or_volume).get("volume.beta.kubernetes.io/storage-class")
    return str(old_style or claim_or_volume["spec"].get("storageClassName") or "")


def is_bound(claim: Obj) -> bool:
    return bool(claim["spec"].get("volumeName")) and "pv.kubernetes.io/bind-completed" in annotations_of(
        claim
    )


def is_own_claim(pod: Pod, old: Obj | None, new: Obj | None) -> bool:
    namespace, name = key_of(new or old or {})
    return namespace == pod.namespace and name in pod.claims


def is_relabelled(_: Pod, old: Obj | None, new: Obj | None) -> bool:
    """Or new."""
    return new is not None and (old is None or labels_of(old) != labels_of(new))


def differs(_: Pod, old: Obj | None, new: Obj | None) -> bool:
    """In more than its annotations and bookkeeping."""

    def substance(obj: Obj | None) -> object:
        return obj and (labels_of(obj), {key: value for key, value in obj.items() if key != "metadata"})

    return substance(old) != substance(new)


STORAGE_WAKES = [Wake(CLAIMS, is_own_claim), Wake(VOLUMES, differs), Wake(STORAGE_CLASSES, differs)]
