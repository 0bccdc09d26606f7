"""The `volume` driver: a claim that waits for its consumer, with the harness as its provisioner."""

import itertools

from pytest_schedtest.harness.holding import Driver
from pytest_schedtest.harness.site import Site
from pytest_schedtest.harness.writer import Writer
from pytest_schedtest.kube.objects import Obj, annotations_of, dig, key_of, name_of, uid_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import CLAIMS

_NAME = "schedtest-hold"
_SELECTED_NODE = "volume.kubernetes.io/selected-node"
_SIZE = {"storage": "1Mi"}
_MODES = ["ReadWriteOnce"]


class VolumeDriver(Driver):
    """The scheduler marks the claim with the node that it has reserved, and waits for a volume."""

    where = "in PreBind, by the volume driver"

    def __init__(self, site: Site, writer: Writer) -> None:
        self._site = site
        self._writer = writer.meant_for("persistentvolume-binder")
        self._class = ""
        self._numbers = itertools.count(1)

    async def prepare(self, pod: Obj) -> Obj:
        if not self._class:
            self._class = self._site.new_name()
            storage_class = {
                "apiVersion": "storage.k8s.io/v1",
                "kind": "StorageClass",
                "metadata": {"name": self._class},
                "provisioner": "sched.test/hold",
                "volumeBindingMode": "WaitForFirstConsumer",
            }
            await self._writer.create(storage_class, "")
        name = f"{_NAME}-{next(self._numbers)}"
        spec = {"storageClassName": self._class, "accessModes": _MODES, "resources": {"requests": _SIZE}}
        claim = {
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": {"name": name},
            "spec": spec,
        }
        await self._writer.create(claim, pod["metadata"]["namespace"])
        volume = {"name": _NAME, "persistentVolumeClaim": {"claimName": name}}
        return {**pod, "spec": {**pod["spec"], "volumes": [*pod["spec"].get("volumes", ()), volume]}}

    def is_held(self, pod: Obj) -> bool:
        claim = self._claim(pod)
        if claim is None or node_of(pod):
            return False
        return _SELECTED_NODE in annotations_of(claim) and not claim["spec"].get("volumeName")

    async def answer(self, pod: Obj, *, allow: bool) -> None:
        claim = self._claim(pod) or {}
        if not allow:
            await self._writer.patch(CLAIMS, claim, {"metadata": {"annotations": {_SELECTED_NODE: None}}})
            return
        namespace, name = key_of(claim)
        volume = await self._writer.create(
            {
                "apiVersion": "v1",
                "kind": "PersistentVolume",
                "metadata": {"name": f"{namespace}-{name}"},
                "spec": {
                    "storageClassName": self._class,
                    "accessModes": _MODES,
                    "capacity": _SIZE,
                    "csi": {"driver": "hold.sched.test", "volumeHandle": uid_of(claim)},
                    "claimRef": {"namespace": namespace, "name": name, "uid": uid_of(claim)},
                },
            },
            "",
        )
        bound = {
            "metadata": {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}},
            "spec": {"volumeName": name_of(volume)},
        }
        await self._writer.patch(CLAIMS, claim, bound)

    def scheduler_stopped(self) -> None:
        """The claim keeps its selected node, and the next process takes up the wait."""

    def _claim(self, pod: Obj) -> Obj | None:
        volume = next((v for v in pod["spec"].get("volumes") or () if v["name"] == _NAME), None)
        name = dig(volume, "persistentVolumeClaim", "claimName")
        return self._site.mirror.objects(CLAIMS).get((key_of(pod)[0], name))
