"""Telling the run's objects from the cluster's own."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

import jsonpatch

from pytest_schedtest.cluster.shared.rewriter import (
    RUN,
    WORKLOADS,
    ObjectRewriter,
    is_inert,
    pod_spec_of,
    undress,
)
from pytest_schedtest.kube.client import MERGE, Client
from pytest_schedtest.kube.errors import ApiError, NotFoundError
from pytest_schedtest.kube.objects import Key, Obj, annotations_of, dig, labels_of, merge_patch
from pytest_schedtest.kube.resources import DEFINITIONS, NODES, Resource

KINDS = {
    ("", "pods"): "Pod",
    ("", "nodes"): "Node",
    ("", "persistentvolumes"): "PersistentVolume",
    ("", "persistentvolumeclaims"): "PersistentVolumeClaim",
    ("storage.k8s.io", "csinodes"): "CSINode",
    ("storage.k8s.io", "csistoragecapacities"): "CSIStorageCapacity",
    ("storage.k8s.io", "volumeattachments"): "VolumeAttachment",
    ("", "replicationcontrollers"): "ReplicationController",
    ("batch", "jobs"): "Job",
    ("batch", "cronjobs"): "CronJob",
    **{
        ("apps", f"{kind.lower()}s"): kind
        for kind in ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet")
    },
}
"""Those that are hidden or disguised."""
COMPONENT = "sched.test/component"
"""The label of a pod that is part of the test rig, and no part of any scenario."""

_FAR_REACHING = ("admissionregistration.k8s.io", "apiregistration.k8s.io", "flowcontrol.apiserver.k8s.io")


class OwnershipPolicy:
    """If it is `strict`, others use the cluster, and nothing of theirs may be changed."""

    def __init__(self, client: Client, rewriter: ObjectRewriter, *, strict: bool) -> None:
        self.rewriter = rewriter
        self.strict = strict
        self.namespaces: set[str] = set()
        """All that the run has made."""
        self.scenario_namespaces: set[str] = set()
        """Those of them that aren't for the target's own installation."""
        self._client = client

    def owns(self, obj: Obj) -> bool:
        return (
            labels_of(obj).get(RUN) == self.rewriter.run
            or obj["metadata"].get("namespace") in self.namespaces
        )

    def visible_form(self, resource_id: tuple[str, str], obj: Obj) -> Obj | None:
        """As the scenario wrote it, or None if it is hidden. The object is changed in place."""
        kind = KINDS.get(resource_id)
        if kind is None or "metadata" not in obj:
            return obj
        labels = labels_of(obj)
        is_scenery = (
            labels.get(RUN) == self.rewriter.run
            or obj["metadata"].get("namespace") in self.scenario_namespaces
        )
        if is_scenery and COMPONENT not in labels:
            return undress(obj, kind)
        return obj if kind in (*WORKLOADS, "CronJob") else None

    def hides(self, resource_id: tuple[str, str], obj: Obj) -> bool:
        return self.visible_form(resource_id, deepcopy(obj)) is None

    def protects(self, resource_id: tuple[str, str], obj: Obj) -> bool:
        """Whether the run may not change it."""
        return self.hides(resource_id, obj) or (self.strict and not self.owns(obj))

    async def read(self, path: str) -> Obj | None:
        """As it is stored."""
        with suppress(NotFoundError):
            return await self._client.call("GET", path)
        return None

    async def relabel(self, path: str) -> Obj:
        """For an object of the run's that a patch has stripped of its labels."""
        return await self._client.call("PATCH", path, self.rewriter.label({}), content_type=MERGE)

    async def may_remove(self, resource: Resource, key: Key) -> bool:
        """A name that was the run's may have gone to someone else since."""
        if not self.strict or key[0] in self.namespaces:
            return True
        found = await self.read(resource.path(*key))
        return found is None or self.owns(found)

    async def objection(self, obj: Obj) -> str:
        """Why writing this object would touch what isn't the run's. Empty if it wouldn't."""
        kind = obj.get("kind")
        if self.strict and await self._reaches_everyone(obj):
            return f"this {kind} would affect the whole cluster"
        node = dig(obj, "target", "name") if kind == "Binding" else dig(pod_spec_of(obj, kind), "nodeName")
        if (
            isinstance(node, str)
            and node
            and (found := await self.read(NODES.path(name=node)))
            and not self.owns(found)
        ):
            return f"the node {node} is the cluster's own"
        return ""

    def patched(self, stored: Obj, patch: Any) -> Obj:
        """The new stored form, after a patch that is meant for the shown one. A list is a JSON patch."""
        shown = undress(deepcopy(stored), stored["kind"])
        try:
            changed = (
                jsonpatch.apply_patch(shown, patch) if isinstance(patch, list) else merge_patch(shown, patch)
            )
        except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException, TypeError) as error:
            raise ApiError(422, {"message": f"the patch does not apply: {error}"}) from None
        if not isinstance(changed, dict) or not isinstance(changed.get("metadata"), dict):
            raise ApiError(422, {"message": "the patch leaves no object with metadata"})
        return self.redress(stored, changed)

    def redress(self, stored: Obj, shown: Obj) -> Obj:
        """A new version, with what the cluster has added to the stored one and lets nobody take away."""
        kept = {key: value for key in ("podCIDR", "podCIDRs") if (value := dig(stored, "spec", key))}
        dressed = self.rewriter.to_stored(shown, inert=is_inert(stored))
        return merge_patch(dressed, {"spec": kept}) if kept else dressed

    async def _reaches_everyone(self, obj: Obj) -> bool:
        group = str(obj.get("apiVersion")).rpartition("/")[0]
        if obj.get("kind") == "ClusterThrottle":  # Where its definition is the cluster's, so is a throttler.
            definition = await self.read(DEFINITIONS.path(name=f"clusterthrottles.{group}"))
            return definition is not None and not self.owns(definition)
        return (
            group in _FAR_REACHING
            or obj.get("globalDefault") is True
            or annotations_of(obj).get("storageclass.kubernetes.io/is-default-class") == "true"
            or any(label.startswith("rbac.authorization.k8s.io/aggregate-to-") for label in labels_of(obj))
        )
