"""The `volume` permit driver: a pod waits for a WaitForFirstConsumer claim that the harness provisions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pytest_schedtest.harness.environment.writer import Writer
from pytest_schedtest.harness.model.templates import new_manifest
from pytest_schedtest.harness.permit.base import PermitDriver
from pytest_schedtest.kube.errors import NotFoundError
from pytest_schedtest.kube.objects import Obj, annotations_of, dig, key_of, name_of, uid_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import CLAIMS, CSI_NODES, STORAGE_CLASSES, VOLUMES

SELECTED_NODE = "volume.kubernetes.io/selected-node"

_VOLUME_NAME = "schedtest-hold"
_DRIVER = "hold.sched.test"
_SIZE = {"storage": "1Mi"}


@dataclass(eq=False)
class VolumeDriver(PermitDriver):
    """Holds a pod in PreBind with an unprovisioned claim. The hold survives a restart of the scheduler."""

    location = "in PreBind, by the volume driver"
    _class_name: str = ""
    _claims: int = 0

    async def prepare(self, pod: Obj) -> Obj:
        if not self._class_name:
            self._class_name = self.cluster.new_name()
            keys = {"provisioner": _DRIVER, "volumeBindingMode": "WaitForFirstConsumer"}
            await self._writer.create(new_manifest(STORAGE_CLASSES, self._class_name, **keys))
            for _, node in list(self.cluster.nodes):
                await self.prepare_node(node)
        self._claims += 1
        name = f"{_VOLUME_NAME}-{self._claims}"
        spec = self._storage_spec(resources={"requests": _SIZE})
        await self._writer.create(new_manifest(CLAIMS, name, spec=spec), pod["metadata"]["namespace"])
        volume = {"name": _VOLUME_NAME, "persistentVolumeClaim": {"claimName": name}}
        return {**pod, "spec": {**pod["spec"], "volumes": [*pod["spec"].get("volumes", ()), volume]}}

    async def prepare_node(self, name: str) -> None:
        """Registers the claims' CSI driver on a node. A scheduler may avoid a node that lacks it."""
        if not self._class_name:
            return
        driver = {"name": _DRIVER, "nodeID": name}
        try:
            known = await self.cluster.get(CSI_NODES, ("", name))
        except NotFoundError:
            await self._writer.create(new_manifest(CSI_NODES, name, spec={"drivers": [driver]}))
        else:
            if driver not in (drivers := dig(known, "spec", "drivers") or []):
                await self._writer.patch(CSI_NODES, known, {"spec": {"drivers": [*drivers, driver]}})

    def is_held(self, pod: Obj) -> bool:
        claim = self._claim(pod)
        if claim is None or node_of(pod):
            return False
        return SELECTED_NODE in annotations_of(claim) and not claim["spec"].get("volumeName")

    async def answer(self, pod: Obj, *, allow: bool) -> None:
        claim = self._claim(pod) or {}
        if not allow:
            await self._writer.patch(CLAIMS, claim, {"metadata": {"annotations": {SELECTED_NODE: None}}})
            return
        namespace, name = key_of(claim)
        spec = self._storage_spec(
            capacity=_SIZE,
            csi={"driver": _DRIVER, "volumeHandle": uid_of(claim)},
            claimRef={"namespace": namespace, "name": name, "uid": uid_of(claim)},
        )
        volume = await self._writer.create(new_manifest(VOLUMES, f"{namespace}-{name}", spec=spec))
        bound = {
            "metadata": {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}},
            "spec": {"volumeName": name_of(volume)},
        }
        await self._writer.patch(CLAIMS, claim, bound)

    @cached_property
    def _writer(self) -> Writer:
        return self.state.writer.for_controllers("persistentvolume-binder")

    def _storage_spec(self, **more: Any) -> Obj:
        return {"storageClassName": self._class_name, "accessModes": ["ReadWriteOnce"], **more}

    def _claim(self, pod: Obj) -> Obj | None:
        volume = next((v for v in pod["spec"].get("volumes") or () if v["name"] == _VOLUME_NAME), None)
        name = dig(volume, "persistentVolumeClaim", "claimName")
        return self.cluster.cache.objects(CLAIMS).get((key_of(pod)[0], name))
