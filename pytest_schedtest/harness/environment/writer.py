"""The harness's writes to the cluster."""

import time
from collections.abc import Collection
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, Self

from pytest_schedtest.harness.environment.admission import ADMISSION_SECONDS, when_admitted
from pytest_schedtest.harness.environment.cleanup_tracker import CleanupTracker
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.environment.shared_cluster_writer import SharedClusterWriter
from pytest_schedtest.kube.client import JSON_PATCH, MERGE
from pytest_schedtest.kube.errors import NotFoundError
from pytest_schedtest.kube.objects import (
    Key,
    Obj,
    condition_of,
    dig,
    finalizers_of,
    is_terminating,
    key_of,
    uid_of,
    version_of,
)
from pytest_schedtest.kube.resources import DEFINITIONS, NODES, PODS, Resource


class Writer:
    """Creates, patches and deletes objects, and tracks the writes for clean-up. Raises ApiError.

    Two arguments matter only on a cluster that runs its own controllers. `controllers` are those that may
    act on the objects. With `is_installing`, all of them may, since the objects are the target's own.
    """

    def __init__(
        self, cluster: ClusterContext, *, controllers: Collection[str] = (), is_installing: bool = False
    ) -> None:
        self.cleanup = CleanupTracker(cluster)
        self.altered: set[tuple[str, str]] = set()
        """The resources in which this writer has patched or deleted an object."""
        self.created: set[tuple[str, str]] = set()
        """The resources in which it has created one."""
        self._cluster = cluster
        self._shared = cluster.ownership and SharedClusterWriter(
            cluster, cluster.ownership, controllers, is_installing
        )
        self._versions: dict[Resource, int] = {}
        self._removals: list[tuple[Resource, Key, str]] = []

    def for_controllers(self, *controllers: str) -> Self:
        """Returns a writer that shares this one's tracking, and lets these controllers act on its objects."""
        other = copy(self)
        other._shared = self._shared and replace(self._shared, controllers=controllers)  # noqa: SLF001
        return other

    async def create(self, manifest: Obj, namespace: str = "") -> Obj:
        """Creates an object and writes its status. `namespace` is used if the manifest names none."""
        resource = await self._cluster.resource(manifest["kind"], manifest["apiVersion"])
        metadata = {key: value for key, value in manifest["metadata"].items() if key != "namespace"}
        if resource.namespaced:
            metadata["namespace"] = manifest["metadata"].get("namespace") or namespace
        manifest = {**manifest, "metadata": metadata}
        self._note_secret(resource, manifest)
        if resource == PODS and dig(manifest, "spec", "resourceClaims"):
            await self._cluster.follow_devices()
        if self._shared:
            obj = await self._shared.create(resource, manifest, self._create_when_admitted)
        else:
            obj = await self._create_when_admitted(resource, manifest)
        self.cleanup.note_created(resource, key_of(obj), uid_of(obj))
        self._note_finalizers(resource, obj, finalizers_of(manifest))
        self.created.add(resource.id)
        self.note_version(resource, version_of(obj))
        if resource == DEFINITIONS:
            await self._wait_until_served(obj)
        elif manifest.get("status") and "status" in resource.subresources and resource != NODES:
            obj = await self.patch(resource, obj, {"status": manifest["status"]}, subresource="status")
        return obj

    async def patch(self, resource: Resource, obj: Obj, patch: Any, *, subresource: str = "") -> Obj:
        """Patches an object and returns it. A list is sent as a JSON patch, a mapping as a merge patch."""
        cluster = self._cluster
        self._note_secret(resource, patch)
        patched = await self._shared.patch(resource, obj, patch, subresource) if self._shared else None
        self.cleanup.keep_original(resource, obj)
        self.altered.add(resource.id)
        if patched is None:
            kind = JSON_PATCH if isinstance(patch, list) else MERGE
            reply = await cluster.client.patch(
                resource, key_of(obj), patch, subresource=subresource, kind=kind
            )
            patched = cluster.visible_form(resource, reply)
        self._note_finalizers(resource, obj, finalizers_of(patched) - finalizers_of(obj))
        self.note_version(resource, version_of(patched))
        if is_terminating(patched) and not _outlives_deletion(patched):
            self.note_removal(resource, key_of(obj), uid_of(obj))
        return patched

    async def delete(self, resource: Resource, obj: Obj, *, grace: int | None = None) -> None:
        """Deletes an object, unless it is gone already."""
        if self._shared:
            self._shared.require_own(obj)
        self.cleanup.keep_original(resource, obj)
        self.altered.add(resource.id)
        with suppress(NotFoundError):
            left = await self._cluster.client.delete(resource, key_of(obj), grace=grace)
            if _outlives_deletion(left):
                self.note_version(resource, version_of(left))
            else:
                self.note_removal(resource, key_of(obj), uid_of(obj))

    def note_version(self, resource: Resource, version: int) -> None:
        self._versions[resource] = max(version, self._versions.get(resource, 0))

    def note_removal(self, resource: Resource, key: Key, uid: str) -> None:
        self._removals.append((resource, key, uid))

    async def wait_until_cached(self) -> None:
        """Waits until the informer cache shows every write so far."""
        cache = self._cluster.cache

        def is_cached() -> bool:
            while self._removals:
                resource, key, uid = self._removals[-1]
                if dig(cache.objects(resource).get(key), "metadata", "uid") == uid:
                    return False
                self._removals.pop()
            return all(cache.has_reached(resource, version) for resource, version in self._versions.items())

        await self._cluster.wait(is_cached, "a watch to report a write")

    def _note_finalizers(self, resource: Resource, obj: Obj, added: set[str]) -> None:
        if resource == PODS and added:
            self._cluster.agent.own_finalizers[key_of(obj)] |= added

    def _note_secret(self, resource: Resource, body: Any) -> None:
        """Registers a Secret's data with the redactor, which then hides it in all output."""
        if resource.id == ("", "secrets"):
            self._cluster.proxy.redactor.without_data(body, in_secret=True)

    async def _create_when_admitted(self, resource: Resource, manifest: Obj) -> Obj:
        create = partial(
            self._cluster.client.create, resource, manifest, params={"fieldValidation": "Strict"}
        )
        return await when_admitted(create, self._cluster.scale)

    async def _wait_until_served(self, definition: Obj) -> None:
        definitions, key, spec = (
            self._cluster.cache.objects(DEFINITIONS),
            key_of(definition),
            definition["spec"],
        )
        await self._cluster.wait(
            lambda: condition_of(definitions.get(key, {}), "Established").get("status") == "True",
            f"the definition {key[1]} to be established",
        )
        deadline = time.monotonic() + ADMISSION_SECONDS * self._cluster.scale
        while time.monotonic() < deadline:  # Discovery follows within moments, and has no watch.
            if await self._cluster.discovery.by_plural(spec["names"]["plural"], spec["group"]):
                return


def _outlives_deletion(obj: Obj) -> bool:
    """Whether a finalizer or a grace period keeps a deleted object in the cluster for now."""
    is_held = dig(obj, "metadata", "finalizers") or dig(obj, "metadata", "deletionGracePeriodSeconds")
    return bool(is_held) or obj.get("kind") == "Namespace"
