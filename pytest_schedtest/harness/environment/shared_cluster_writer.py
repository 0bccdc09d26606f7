"""The harness's writes to a cluster that runs its own controllers, and that other people may use."""

from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from pytest_schedtest.cluster.controllers import loop_name
from pytest_schedtest.cluster.ownership import OwnershipPolicy
from pytest_schedtest.cluster.rewriter import RUN, is_rewritten
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.model.errors import HarnessError, UnsupportedError
from pytest_schedtest.kube.errors import ConflictError
from pytest_schedtest.kube.objects import Obj, dig, key_of, labels_of, name_of
from pytest_schedtest.kube.resources import ACCOUNTS, NAMESPACES, NODES, Resource

CONTROLLER_OF_KIND = {
    "CronJob": "cronjob",
    "DaemonSet": "daemonset",
    "Deployment": "deployment",
    "Job": "job",
    "PersistentVolume": "persistentvolume-binder",
    "PersistentVolumeClaim": "persistentvolume-binder",
    "PodDisruptionBudget": "disruption",
    "ReplicaSet": "replicaset",
    "ReplicationController": "replicationcontroller",
    "StatefulSet": "statefulset",
}


@dataclass
class SharedClusterWriter:
    """Writes objects in a form that the cluster's controllers ignore, unless the scenario names them.

    A write that can't be made soundly or safely on such a cluster raises UnsupportedError.
    """

    cluster: ClusterContext
    ownership: OwnershipPolicy
    controllers: Collection[str]
    is_installing: bool

    async def create(
        self, resource: Resource, manifest: Obj, create: Callable[[Resource, Obj], Awaitable[Obj]]
    ) -> Obj:
        ownership = self.ownership
        if self.is_installing and resource != NODES:
            stored = ownership.rewriter.label(manifest)
        else:
            self._require_sound(resource, manifest)
            await self._require_harmless(manifest)
            stored = ownership.rewriter.to_stored(manifest, inert=self._is_left_alone(manifest))
        try:
            obj = await create(resource, stored)
        except ConflictError:
            await self._explain_conflict(resource, manifest)
            raise
        if resource == NAMESPACES:
            ownership.namespaces.add(name_of(obj))
            if not self.is_installing:
                ownership.scenario_namespaces.add(name_of(obj))
            # Pods are refused until the default ServiceAccount is there, and its controller may be slow.
            account = {"metadata": {"namespace": name_of(obj), "name": "default"}}
            with suppress(ConflictError):
                await self.cluster.client.create(ACCOUNTS, ownership.rewriter.label(account))
        return self.cluster.visible_form(resource, obj)

    async def patch(self, resource: Resource, obj: Obj, patch: Any, subresource: str) -> Obj | None:
        """Updates an object that is stored rewritten. Returns None if the caller can patch it directly."""
        self.require_own(obj)
        if subresource == "status" and not self.is_installing:
            self._require_sound(resource, obj)
        cluster = self.cluster
        while subresource != "scale":
            stored = await cluster.client.get(resource, key_of(obj))
            changed = self.ownership.patched(stored, patch)
            if not self.is_installing and self.ownership.owns(stored):
                await self._require_harmless(changed)
            if not is_rewritten(stored) and not (RUN in labels_of(stored) and _may_change_labels(patch)):
                break
            if resource == NODES:
                self._require_sound(resource, cluster.visible_form(resource, deepcopy(changed)))
            with suppress(ConflictError):
                path = resource.path(*key_of(obj), subresource)
                reply = await cluster.client.call("PUT", path, changed, params={"fieldValidation": "Strict"})
                return cluster.visible_form(resource, reply)
        return None

    def require_own(self, obj: Obj) -> None:
        if self.ownership.strict and not self.ownership.owns(obj):
            raise UnsupportedError(
                f"it would change the {obj['kind']} {name_of(obj)}, which is the cluster's own"
            )

    async def _require_harmless(self, obj: Obj) -> None:
        ownership, namespace = self.ownership, obj["metadata"].get("namespace")
        if ownership.strict and namespace and namespace not in ownership.namespaces:
            raise UnsupportedError(
                f"it would write into the namespace {namespace}, which is the cluster's own"
            )
        if reason := await ownership.objection(obj):
            raise UnsupportedError(reason)

    def _names(self, controller: str) -> bool:
        return loop_name(controller) in map(loop_name, self.controllers)

    def _is_left_alone(self, obj: Obj) -> bool:
        """Whether controllers must ignore the object, since the scenario names none that act on it."""
        if obj["kind"] != "Pod":
            return not self._names(CONTROLLER_OF_KIND.get(obj["kind"], ""))
        owners = obj["metadata"].get("ownerReferences") or ()
        actors = ["garbagecollector", *(CONTROLLER_OF_KIND.get(owner.get("kind"), "") for owner in owners)]
        return not any(map(self._names, actors))

    def _require_sound(self, resource: Resource, obj: Obj) -> None:
        kind = "" if "." in resource.group else resource.kind
        if kind in CONTROLLER_OF_KIND and kind != "ReplicaSet" and not self._names(CONTROLLER_OF_KIND[kind]):
            raise UnsupportedError(
                f"it needs a {kind} that no controller acts on, and this cluster runs them all"
            )
        if kind == "Node" and self.ownership.rewriter.installed:
            for taint in dig(obj, "spec", "taints") or ():
                key = str(taint.get("key"))
                if taint.get("effect") == "NoExecute" or key.startswith("node.kubernetes.io/"):
                    raise UnsupportedError(
                        f"with no proxy, the cluster's controllers would act on the taint {key}"
                    )

    async def _explain_conflict(self, resource: Resource, manifest: Obj) -> None:
        if "name" not in manifest["metadata"] or not self.ownership.strict:
            return
        found = await self.ownership.read(resource.path(*key_of(manifest)))
        if found and not self.ownership.owns(found):
            remedy = "rename one of them"
            if RUN in labels_of(found):
                remedy = "a killed run left it, and `schedtest cleanup --kubeconfig=FILE` removes it"
            raise HarnessError(f"the name of the {resource.kind} {name_of(found)} is already taken; {remedy}")


def _may_change_labels(patch: Any) -> bool:
    """Whether a patch may change labels, and so remove the label that marks the run's objects."""
    if isinstance(patch, dict):
        return "labels" in (patch.get("metadata") or {})
    paths = (str(operation.get(key, "/")).split("/")[1:3] for operation in patch for key in ("path", "from"))
    return any(path in ([], ["metadata"], ["metadata", "labels"]) for path in paths)
