"""Distinguishes the test run's objects from the other objects of the cluster."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

import jsonpatch

from pytest_schedtest.cluster.rewriter import RUN, ObjectRewriter, pod_spec_of, to_visible
from pytest_schedtest.kube import resources
from pytest_schedtest.kube.client import MERGE, Client
from pytest_schedtest.kube.errors import ApiError, NotFoundError
from pytest_schedtest.kube.objects import Key, Obj, annotations_of, dig, labels_of, merge_patch

ISOLATED_KINDS = {
    resource.id: resource.kind
    for resource in (
        *(resources.PODS, resources.NODES, resources.VOLUMES, resources.CLAIMS),
        *(resources.CSI_NODES, resources.CAPACITIES, resources.ATTACHMENTS),
        *resources.WORKLOADS,
    )
}
"""The kinds whose objects are hidden or rewritten, by their group and plural."""
COMPONENT = "sched.test/component"
"""The label of a pod that runs a component, and that is not part of any scenario."""

_CLUSTER_WIDE_GROUPS = (
    "admissionregistration.k8s.io",
    "apiregistration.k8s.io",
    "flowcontrol.apiserver.k8s.io",
)


class OwnershipPolicy:
    """Decides which objects of a shared cluster the test run may see and change.

    With `strict`, other people use the cluster, and none of their objects may be changed.
    """

    def __init__(self, client: Client, rewriter: ObjectRewriter, *, strict: bool) -> None:
        self.rewriter = rewriter
        self.strict = strict
        self.namespaces: set[str] = set()
        """All namespaces that the run has created."""
        self.scenario_namespaces: set[str] = set()
        """The run's namespaces, except those that were created to install the target."""
        self._client = client

    def owns(self, obj: Obj) -> bool:
        return self._has_label(obj) or obj["metadata"].get("namespace") in self.namespaces

    def _has_label(self, obj: Obj) -> bool:
        return labels_of(obj).get(RUN) == self.rewriter.run

    def visible_form(self, resource_id: tuple[str, str], obj: Obj) -> Obj | None:
        """Undoes the rewriting of a stored object, in place. Returns None if the run may not see it."""
        kind = ISOLATED_KINDS.get(resource_id)
        if kind is None or "metadata" not in obj:
            return obj
        is_in_scenario = self._has_label(obj) or obj["metadata"].get("namespace") in self.scenario_namespaces
        if is_in_scenario and COMPONENT not in labels_of(obj):
            return to_visible(obj, kind)
        return obj if kind in resources.WORKLOAD_KINDS else None

    def hides(self, resource_id: tuple[str, str], obj: Obj) -> bool:
        return self.visible_form(resource_id, deepcopy(obj)) is None

    def protects(self, resource_id: tuple[str, str], obj: Obj) -> bool:
        """Returns whether the run is forbidden to change the object."""
        return self.hides(resource_id, obj) or (self.strict and not self.owns(obj))

    async def read(self, path: str) -> Obj | None:
        """Returns an object in its stored form, or None if it does not exist."""
        with suppress(NotFoundError):
            return await self._client.call("GET", path)
        return None

    async def relabel(self, path: str) -> Obj:
        """Puts the run's label back on an object from which a patch has removed it."""
        return await self._client.call("PATCH", path, self.rewriter.label({}), content_type=MERGE)

    async def may_remove(self, resource: resources.Resource, key: Key) -> bool:
        """Returns whether the run may delete the object. Somebody else may have reused its name."""
        if not self.strict or key[0] in self.namespaces:
            return True
        found = await self.read(resource.path(*key))
        return found is None or self.owns(found)

    async def objection(self, obj: Obj) -> str:
        """Returns the reason why writing the object would affect the cluster's other users, or ""."""
        kind = obj.get("kind")
        if self.strict and await self._affects_whole_cluster(obj):
            return f"this {kind} would affect the whole cluster"
        spec = obj.get("spec") if kind == "ResourceSlice" else pod_spec_of(obj, kind)
        node = dig(obj, "target", "name") if kind == "Binding" else dig(spec, "nodeName")
        found = await self.read(resources.NODES.path(name=node)) if node and isinstance(node, str) else None
        return f"the node {node} is the cluster's own" if found and not self.owns(found) else ""

    def patched(self, stored: Obj, patch: Any) -> Obj:
        """Undoes the object's rewriting, patches it, and rewrites it again. A list is a JSON patch."""
        visible = to_visible(deepcopy(stored), stored["kind"])
        try:
            apply = jsonpatch.apply_patch if isinstance(patch, list) else merge_patch
            changed = apply(visible, patch)
        except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException, TypeError) as error:
            raise ApiError(422, {"message": f"the patch does not apply: {error}"}) from None
        if not isinstance(changed, dict) or not isinstance(changed.get("metadata"), dict):
            raise ApiError(422, {"message": "the patch leaves no object with metadata"})
        return self.rewriter.to_stored_update(stored, changed)

    async def _affects_whole_cluster(self, obj: Obj) -> bool:
        group = str(obj.get("apiVersion")).rpartition("/")[0]
        if obj.get("kind") == "ClusterThrottle":  # If the cluster has the CRD, it has a throttler too.
            definition = await self.read(resources.DEFINITIONS.path(name=f"clusterthrottles.{group}"))
            return definition is not None and not self.owns(definition)
        return (
            group in _CLUSTER_WIDE_GROUPS
            or obj.get("globalDefault") is True
            or obj.get("kind") == "DeviceTaintRule"
            or (obj.get("kind") == "ResourceSlice" and not dig(obj, "spec", "nodeName"))
            or annotations_of(obj).get("storageclass.kubernetes.io/is-default-class") == "true"
            or any(label.startswith("rbac.authorization.k8s.io/aggregate-to-") for label in labels_of(obj))
        )
