"""Tracks the objects that were created or changed in the cluster, and deletes or restores them."""

from contextlib import suppress
from functools import partial
from typing import Self

from pytest_schedtest.harness.environment.admission import when_admitted
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.environment.concurrency import run_concurrently
from pytest_schedtest.harness.model.templates import new_manifest
from pytest_schedtest.kube.errors import ApiError, ConflictError, NotFoundError
from pytest_schedtest.kube.objects import (
    Key,
    Obj,
    dig,
    is_terminating,
    key_of,
    owner_uids,
    uid_of,
    version_of,
)
from pytest_schedtest.kube.resources import DEFINITIONS, EVENTS, NAMESPACES, NODES, PODS, Resource

_SERVER_FIELDS = (
    "uid",
    "resourceVersion",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
)


class CleanupTracker:
    """Deletes created objects and restores changed ones. It needs no namespace or finalizer controller."""

    def __init__(self, cluster: ClusterContext) -> None:
        self.searches_namespaces = False
        """Whether `undo` also lists the namespaces to find untracked objects, such as a controller's."""
        self._cluster = cluster
        self._created: dict[tuple[Resource, Key], None] = {}
        self._originals: dict[tuple[Resource, Key], Obj] = {}
        self._uids: set[str] = set()

    def note_created(self, resource: Resource, key: Key, uid: str) -> None:
        """Marks an object for deletion at clean-up, and drops any copy that `keep_original` saved."""
        self._uids.add(uid)
        # If this call comes late, `keep_original` may have mistaken the object for a pre-existing one.
        for entry in [entry for entry, original in self._originals.items() if uid_of(original) == uid]:
            del self._originals[entry]
        if (resource, key) not in self._originals:
            self._created[resource, key] = None

    def owns(self, resource: Resource, key: Key) -> bool:
        return (resource, key) in self._created or (NAMESPACES, ("", key[0])) in self._created

    def keep_original(self, resource: Resource, obj: Obj) -> None:
        """Saves a copy of a pre-existing object that is about to change, so that `undo` can restore it."""
        ownership = self._cluster.ownership
        if not self.owns(resource, key_of(obj)) and not (ownership and ownership.protects(resource.id, obj)):
            self._originals.setdefault((resource, key_of(obj)), obj)

    def take_over(self, other: Self, *, but_namespace: str) -> None:
        """Takes from another tracker the duty to clean up everything that is outside one namespace."""
        kept = {entry: None for entry in other._created if but_namespace in entry[1]}
        self._created |= {entry: None for entry in other._created if entry not in kept}
        self._originals = other._originals | self._originals
        self._uids |= other._uids
        other._created, other._originals, other._uids = kept, {}, set()

    async def undo(self) -> None:
        namespaces = {key[1] for resource, key in self._created if resource == NAMESPACES}
        # A terminating namespace takes no new objects, so a late write can't leave one behind.
        await run_concurrently(self._try("DELETE", NAMESPACES.path(name=name)) for name in namespaces)
        if self.searches_namespaces:
            await self._search(namespaces)
        await self._remove_pods(namespaces)
        by_resource: dict[Resource, list[Key]] = {}
        for resource, key in reversed(self._created):
            if resource != NAMESPACES and not (
                key[0] in namespaces and resource.plural in ("pods", "events")
            ):
                by_resource.setdefault(resource, []).append(key)
        for resource, keys in sorted(by_resource.items(), key=lambda entry: entry[0] == DEFINITIONS):
            await self._remove_all(resource, keys)
        if self._cluster.ownership:
            # The namespace controller removes them. Wait only for names that may be used again.
            namespaces = {name for name in namespaces if not name.startswith(self._cluster.prefix)}
        else:
            await run_concurrently(map(self._finalize_namespace, namespaces))
        await self._wait_until_gone(NAMESPACES, [("", name) for name in namespaces])
        for (resource, key), original in self._originals.items():
            await self._restore(resource, key, original)
        self._created.clear()
        self._originals.clear()
        self._uids.clear()

    async def _search(self, own: set[str]) -> None:
        """Marks for deletion all objects in tracked namespaces (`own`), and dependents of tracked objects."""
        namespaces = own | {
            key[0] for resource, key in self._created if key[0] and resource.plural != "events"
        }
        found: dict[str, tuple[Resource, Obj]] = {}

        async def search(resource: Resource, namespace: str) -> None:
            with suppress(ApiError):
                for obj in (await self._cluster.client.read_all(resource, namespace))[0]:
                    found[dig(obj, "metadata", "uid")] = resource, obj

        if not namespaces:
            return
        await self._cluster.discovery.refresh()
        preferred = {r.id: r for r in reversed(self._cluster.discovery.resources)}
        kinds = [r for r in preferred.values() if r.namespaced and {"list", "delete"} <= r.verbs]
        await run_concurrently(search(resource, namespace) for resource in kinds for namespace in namespaces)
        while ours := [
            u for u, (_, obj) in found.items() if key_of(obj)[0] in own or owner_uids(obj) & self._uids
        ]:
            for uid in ours:
                resource, obj = found.pop(uid)
                self.note_created(resource, key_of(obj), uid)

    async def _remove_pods(self, namespaces: set[str]) -> None:
        cached = self._cluster.pods
        known = {*cached, *(key for resource, key in self._created if resource == PODS)}
        keys = {key for key in known if key[0] in namespaces}
        # Waiting pods go first, or the room that the others leave would get them scheduled.
        waiting = {key for key in keys if not dig(cached.get(key), "spec", "nodeName")}
        await self._remove_all(PODS, list(waiting))
        await self._remove_all(PODS, list(keys - waiting))

    async def _remove_all(self, resource: Resource, keys: list[Key]) -> None:
        cluster = self._cluster
        if resource == DEFINITIONS:
            await cluster.cache.follow(
                resource
            )  # CRDs are removed in the background, which only a watch shows.
        if cluster.ownership:
            keys = [key for key in keys if await cluster.ownership.may_remove(resource, key)]
        await run_concurrently(self._remove(resource, key) for key in keys)
        await self._wait_until_gone(resource, keys)
        if resource == DEFINITIONS:
            for _, name in keys:
                plural, _, group = name.partition(".")
                await cluster.cache.drop((group, plural))
                cluster.discovery.forget(group, plural)

    async def _remove(self, resource: Resource, key: Key) -> None:
        client, scale = self._cluster.client, self._cluster.scale
        with suppress(NotFoundError):
            left = await when_admitted(partial(client.delete, resource, key, grace=0), scale)
            # The API server itself clears a definition's finalizer, and a cloud provider that of a Service.
            is_cleared = resource == DEFINITIONS or (
                self._cluster.ownership and resource.plural == "services"
            )
            if dig(left, "metadata", "finalizers") and not is_cleared:
                unblock = partial(client.patch, resource, key, {"metadata": {"finalizers": None}})
                await when_admitted(unblock, scale)

    async def _finalize_namespace(self, name: str) -> None:
        await self._try("DELETE", EVENTS.path(name))
        emptied = new_manifest(NAMESPACES, name, spec={"finalizers": []})
        await self._try("PUT", NAMESPACES.path(name=name, subresource="finalize"), emptied)

    async def _wait_until_gone(self, resource: Resource, keys: list[Key]) -> None:
        cached, left = self._cluster.cache.objects(resource), list(keys)

        def are_gone() -> bool:
            while left and left[-1] not in cached:
                left.pop()
            return not left

        await self._cluster.wait(are_gone, f"the removal of {resource.plural}")

    async def _restore(self, resource: Resource, key: Key, original: Obj) -> None:
        cluster = self._cluster
        if cluster.ownership and resource == NODES:
            original = cluster.ownership.rewriter.to_stored(original, inert=False)
        metadata = {name: value for name, value in original["metadata"].items() if name not in _SERVER_FIELDS}
        for subresource in ["", *({"status"} & resource.subresources)]:
            while True:
                try:
                    current = await cluster.client.get(resource, key)
                except NotFoundError:
                    current = await cluster.client.create(resource, {**original, "metadata": metadata})
                if is_terminating(current) and resource != NAMESPACES:
                    await self._remove(resource, key)
                    continue
                version = {"resourceVersion": current["metadata"]["resourceVersion"]}
                with suppress(ConflictError):
                    body = {**original, "metadata": metadata | version}
                    restored = version_of(
                        await cluster.client.call("PUT", resource.path(*key, subresource), body)
                    )
                    break
        await cluster.wait(
            lambda: cluster.cache.has_reached(resource, restored), f"the restoring of {resource.plural}"
        )

    async def _try(self, method: str, path: str, body: Obj | None = None) -> None:
        with suppress(NotFoundError, ConflictError):
            await when_admitted(partial(self._cluster.client.call, method, path, body), self._cluster.scale)
