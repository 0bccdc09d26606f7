"""Remembering what was made or changed, and undoing it."""

from contextlib import suppress

from pytest_schedtest.harness.batch import gather
from pytest_schedtest.harness.site import Site
from pytest_schedtest.kube.errors import ApiError, ConflictError, NotFoundError
from pytest_schedtest.kube.objects import Key, Obj, dig, key_of, uid_of, version_of
from pytest_schedtest.kube.resources import DEFINITIONS, EVENTS, NAMESPACES, NODES, PODS, Resource

_SERVER_FIELDS = (
    "uid",
    "resourceVersion",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
)


class Ledger:
    """No controller is relied on: contents go before their namespace, and finalizers are stripped."""

    def __init__(self, site: Site) -> None:
        self.thorough = False
        """Search the namespaces for objects that were made unseen, as by a controller."""
        self._site = site
        self._made: dict[tuple[Resource, Key], None] = {}
        self._originals: dict[tuple[Resource, Key], Obj] = {}
        self._uids: set[str] = set()

    def made(self, resource: Resource, key: Key, uid: str) -> None:
        """It may be told late, after a change that took the object for an older one."""
        self._uids.add(uid)
        for entry in [entry for entry, original in self._originals.items() if uid_of(original) == uid]:
            del self._originals[entry]
        if (resource, key) not in self._originals:
            self._made[resource, key] = None

    def owns(self, resource: Resource, key: Key) -> bool:
        return (resource, key) in self._made or (NAMESPACES, ("", key[0])) in self._made

    def about_to_change(self, resource: Resource, obj: Obj) -> None:
        """Keep a copy of an object that was there before."""
        ownership = self._site.ownership
        if not self.owns(resource, key_of(obj)) and not (ownership and ownership.protects(resource.id, obj)):
            self._originals.setdefault((resource, key_of(obj)), obj)

    async def undo(self) -> None:
        spaces = {key[1] for resource, key in self._made if resource == NAMESPACES}
        # A terminating namespace takes no new objects, so a late write can't leave one behind.
        await gather(self._try("DELETE", NAMESPACES.path(name=name)) for name in spaces)
        if self.thorough:
            await self._search(spaces)
        await self._remove_pods(spaces)
        by_resource: dict[Resource, list[Key]] = {}
        for resource, key in reversed(self._made):
            if resource != NAMESPACES and not (key[0] in spaces and resource.plural in ("pods", "events")):
                by_resource.setdefault(resource, []).append(key)
        for resource, keys in sorted(by_resource.items(), key=lambda entry: entry[0] == DEFINITIONS):
            await self._remove_all(resource, keys)
        if (
            self._site.ownership
        ):  # Its controller finishes them. Only a name that may be used again is waited for.
            spaces = {name for name in spaces if not name.startswith(self._site.prefix)}
        else:
            await gather(self._finalize(name) for name in spaces)
        await self._wait_gone(NAMESPACES, [("", name) for name in spaces])
        for (resource, key), original in self._originals.items():
            await self._restore(resource, key, original)
        self._made.clear()
        self._originals.clear()
        self._uids.clear()

    async def _search(self, spaces: set[str]) -> None:
        """All that is in its own namespaces. In shared ones, whatever descends from an object of its own."""
        shared = {key[0] for resource, key in self._made if key[0] and resource.plural != "events"} - spaces
        found: dict[str, tuple[Resource, Obj]] = {}

        async def search(resource: Resource, namespace: str) -> None:
            with suppress(ApiError):
                for obj in (await self._site.client.read_all(resource, namespace))[0]:
                    found[dig(obj, "metadata", "uid")] = resource, obj

        def is_ours(obj: Obj) -> bool:
            owners = {owner["uid"] for owner in obj["metadata"].get("ownerReferences") or ()}
            return key_of(obj)[0] in spaces or bool(owners & self._uids)

        if not spaces | shared:
            return
        await self._site.discovery.refresh()
        preferred = {r.id: r for r in reversed(self._site.discovery.resources)}
        kinds = [r for r in preferred.values() if r.namespaced and {"list", "delete"} <= r.verbs]
        await gather(search(resource, namespace) for resource in kinds for namespace in spaces | shared)
        while ours := [uid for uid, (_, obj) in found.items() if is_ours(obj)]:
            for uid in ours:
                resource, obj = found.pop(uid)
                self.made(resource, key_of(obj), uid)

    async def _remove_pods(self, spaces: set[str]) -> None:
        mirrored = self._site.mirror.objects(PODS)
        keys = {key for key in mirrored if key[0] in spaces}
        keys |= {key for resource, key in self._made if resource == PODS and key[0] in spaces}
        # Waiting pods go first, or the room that the others leave would get them scheduled.
        waiting = {key for key in keys if not dig(mirrored.get(key), "spec", "nodeName")}
        await self._remove_all(PODS, list(waiting))
        await self._remove_all(PODS, list(keys - waiting))

    async def _remove_all(self, resource: Resource, keys: list[Key]) -> None:
        if resource == DEFINITIONS:
            await self._site.mirror.follow(resource)  # They go in the background, which only a watch shows.
        if self._site.ownership:
            keys = [key for key in keys if await self._site.ownership.may_remove(resource, key)]
        await gather(self._remove(resource, key) for key in keys)
        await self._wait_gone(resource, keys)
        if resource == DEFINITIONS:
            for _, name in keys:
                plural, _, group = name.partition(".")
                await self._site.mirror.drop((group, plural))
                self._site.discovery.forget(group, plural)

    async def _remove(self, resource: Resource, key: Key) -> None:
        with suppress(NotFoundError):
            left = await self._site.client.delete(resource, key, grace=0)
            # The API server itself clears a definition's finalizer, and a cloud that of a Service.
            is_seen_to = resource == DEFINITIONS or (self._site.ownership and resource.plural == "services")
            if dig(left, "metadata", "finalizers") and not is_seen_to:
                await self._site.client.patch(resource, key, {"metadata": {"finalizers": None}})

    async def _finalize(self, name: str) -> None:
        await self._try("DELETE", EVENTS.path(name))
        emptied = {
            "apiVersion": "v1",
            "kind": "Namespace",
            "metadata": {"name": name},
            "spec": {"finalizers": []},
        }
        await self._try("PUT", NAMESPACES.path(name=name, subresource="finalize"), emptied)

    async def _wait_gone(self, resource: Resource, keys: list[Key]) -> None:
        mirrored = self._site.mirror.objects(resource)
        left = list(keys)

        def gone() -> bool:
            while left and left[-1] not in mirrored:
                left.pop()
            return not left

        await self._site.wait(gone, f"the removal of {resource.plural}")

    async def _restore(self, resource: Resource, key: Key, original: Obj) -> None:
        client, mirror = self._site.client, self._site.mirror
        if (ownership := self._site.ownership) and resource == NODES:
            original = ownership.rewriter.to_stored(original, inert=False)
        metadata = {name: value for name, value in original["metadata"].items() if name not in _SERVER_FIELDS}
        for subresource in ["", *({"status"} & resource.subresources)]:
            while True:
                try:
                    current = await client.get(resource, key)
                except NotFoundError:
                    current = await client.create(resource, {**original, "metadata": metadata})
                if dig(current, "metadata", "deletionTimestamp") and resource != NAMESPACES:
                    await self._remove(resource, key)
                    continue
                version = {"resourceVersion": current["metadata"]["resourceVersion"]}
                with suppress(ConflictError):
                    body = {**original, "metadata": metadata | version}
                    restored = version_of(await client.call("PUT", resource.path(*key, subresource), body))
                    break
        await self._site.wait(
            lambda: not mirror.follows(resource) or mirror.version(resource) >= restored,
            f"the restoring of {resource.plural}",
        )

    async def _try(self, method: str, path: str, body: Obj | None = None) -> None:
        with suppress(NotFoundError, ConflictError):
            await self._site.client.call(method, path, body)
