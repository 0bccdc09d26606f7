"""The harness's writes to a cluster that runs its own controllers, and that others may use."""

from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import Any

from pytest_schedtest.cluster.controllers import loop_name
from pytest_schedtest.cluster.shared.ownership import OwnershipPolicy
from pytest_schedtest.cluster.shared.rewriter import RUN, is_rewritten
from pytest_schedtest.harness.errors import HarnessError, UnsupportedError
from pytest_schedtest.harness.site import Site
from pytest_schedtest.kube.errors import ConflictError
from pytest_schedtest.kube.objects import Obj, dig, key_of, labels_of, name_of
from pytest_schedtest.kube.resources import ACCOUNTS, NAMESPACES, NODES, Resource

Create = Callable[[Resource, Obj], Awaitable[Obj]]

CONTROLLED = {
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


class Tenant:
    """What can't be done soundly or safely here raises UnsupportedError."""

    def __init__(
        self, site: Site, ownership: OwnershipPolicy, controllers: Collection[str], *, for_real: bool
    ) -> None:
        self._site = site
        self._ownership = ownership
        self._loops = set(map(loop_name, controllers))
        self._for_real = for_real

    async def create(self, resource: Resource, manifest: Obj, create: Create) -> Obj:
        ownership = self._ownership
        if self._for_real and resource != NODES:
            stored = ownership.rewriter.label(manifest)
        else:
            self._require_sound(resource, manifest)
            await self._require_harmless(manifest)
            stored = ownership.rewriter.to_stored(manifest, inert=self._is_inert(manifest))
        try:
            obj = await create(resource, stored)
        except ConflictError:
            await self._explain_conflict(resource, manifest)
            raise
        if resource == NAMESPACES:
            ownership.namespaces.add(name_of(obj))
            ownership.scenario_namespaces.update([] if self._for_real else [name_of(obj)])
            with suppress(
                ConflictError
            ):  # Pods are refused until it is there, and its controller may be slow.
                account = {"metadata": {"namespace": name_of(obj), "name": "default"}}
                await self._site.client.create(ACCOUNTS, ownership.rewriter.label(account))
        return self._site.shown(resource, obj)

    async def patch(self, resource: Resource, obj: Obj, patch: Any, subresource: str) -> Obj | None:
        """The result, or None if the server can be given the patch as it is."""
        self.require_own(obj)
        if subresource == "status" and not self._for_real:
            self._require_sound(resource, obj)
        client = self._site.client
        while subresource != "scale":
            stored = await client.get(resource, key_of(obj))
            changed = self._ownership.patched(stored, patch)
            if not self._for_real and self._ownership.owns(stored):
                await self._require_harmless(changed)
            if not is_rewritten(stored) and not (RUN in labels_of(stored) and "label" in str(patch)):
                break
            if resource == NODES:
                self._require_sound(
                    resource, self._site.shown(resource, self._ownership.patched(stored, patch))
                )
            with suppress(ConflictError):
                path = resource.path(*key_of(obj), subresource)
                return self._site.shown(
                    resource, await client.call("PUT", path, changed, params={"fieldValidation": "Strict"})
                )
        return None

    def require_own(self, obj: Obj) -> None:
        if self._ownership.strict and not self._ownership.owns(obj):
            raise UnsupportedError(
                f"it would change the {obj['kind']} {name_of(obj)}, which is the cluster's own"
            )

    async def _require_harmless(self, obj: Obj) -> None:
        ownership, namespace = self._ownership, obj["metadata"].get("namespace")
        if ownership.strict and namespace and namespace not in ownership.namespaces:
            raise UnsupportedError(
                f"it would write into the namespace {namespace}, which is the cluster's own"
            )
        if reason := await ownership.objection(obj):
            raise UnsupportedError(reason)

    def _acts_on(self, kind: str) -> bool:
        return loop_name(CONTROLLED.get(kind, "")) in self._loops

    def _is_inert(self, obj: Obj) -> bool:
        """Whether a bare control plane with the scenario's controllers would leave it alone."""
        if obj["kind"] != "Pod":
            return not self._acts_on(obj["kind"])
        owners = obj["metadata"].get("ownerReferences") or ()
        return loop_name("garbagecollector") not in self._loops and not any(
            self._acts_on(o.get("kind")) for o in owners
        )

    def _require_sound(self, resource: Resource, obj: Obj) -> None:
        kind = "" if "." in resource.group else resource.kind
        if kind in CONTROLLED and kind != "ReplicaSet" and not self._acts_on(kind):
            raise UnsupportedError(
                f"it needs a {kind} that no controller acts on, and this cluster runs them all"
            )
        for taint in (
            dig(obj, "spec", "taints") or () if kind == "Node" and self._ownership.rewriter.installed else ()
        ):
            if taint.get("effect") == "NoExecute" or str(taint.get("key")).startswith("node.kubernetes.io/"):
                raise UnsupportedError(
                    f"with no proxy, the cluster's controllers would act on the taint {taint.get('key')}"
                )

    async def _explain_conflict(self, resource: Resource, manifest: Obj) -> None:
        found = (
            await self._ownership.read(resource.path(*key_of(manifest)))
            if "name" in manifest["metadata"]
            else None
        )
        if found and not self._ownership.owns(found) and self._ownership.strict:
            remedy = "rename one of them"
            if RUN in labels_of(found):
                remedy = "a killed run left it, and `schedtest cleanup --kubeconfig=FILE` removes it"
            raise HarnessError(f"the name of the {resource.kind} {name_of(found)} is already taken; {remedy}")
