"""Reads objects from the operator's informers, and applies and deletes them."""

import asyncio
import logging
from collections.abc import Callable, Iterable
from contextlib import suppress

from pytest_schedtest.bundled.operator.drift import digest, matches
from pytest_schedtest.bundled.operator.resource import MANAGED, MANAGER, SCHEDULERS, owner_of
from pytest_schedtest.kube.client import APPLY, Client
from pytest_schedtest.kube.errors import KubeError, NotFoundError
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.objects import Key, Obj, dig, is_terminating, key_of, merge_patch, version_of
from pytest_schedtest.kube.resources import Resource

_APPLIED = "sched.test/applied"
"""The annotation with a digest of the applied manifest, which reveals when a field has been removed."""
_log = logging.getLogger(__name__)


class NameTakenError(KubeError):
    """Raised when an object that the operator can't use already has the wanted name."""


class ObjectStore:
    """Caches SecondarySchedulers and their objects. Each event calls `changed` with the owner's key."""

    def __init__(self, client: Client, kinds: Iterable[Resource], changed: Callable[[Key], None]) -> None:
        def on_object(old: Obj | None, new: Obj | None) -> None:
            for owner in filter(None, map(owner_of, filter(None, (old, new)))):
                changed(owner)

        ours = {"labelSelector": ",".join(map("=".join, MANAGED.items()))}
        self.client = client
        self.informers = {kind: Informer(client, kind, on_object, params=ours) for kind in kinds}
        self.informers[SCHEDULERS] = Informer(
            client, SCHEDULERS, lambda old, new: changed(key_of(new or old or {}))
        )
        self._replies: dict[tuple[Resource, Key], Obj] = {}

    async def wait_synced(self) -> None:
        await asyncio.gather(*(informer.synced.wait() for informer in self.informers.values()))

    def get(self, resource: Resource, key: Key) -> Obj | None:
        """Returns the cached object, or the reply to a write if the informer has not reached that yet."""
        informer = self.informers[resource]
        if version_of(self._replies.get((resource, key), {})) > informer.version:
            return self._replies[resource, key]
        self._replies.pop((resource, key), None)
        return informer.objects.get(key)

    def keep(self, resource: Resource, reply: Obj) -> Obj:
        self._replies[resource, key_of(reply)] = reply
        return reply

    async def apply(self, resource: Resource, manifest: Obj) -> bool:
        """Applies a manifest if the object has drifted. Returns whether it changed. Raises KubeError."""
        key = key_of(manifest)
        manifest = merge_patch(manifest, {"metadata": {"annotations": {_APPLIED: digest(manifest)}}})
        found = self.get(resource, key)
        if found is None and (found := await self._read(resource, key)) and not _is_ours(found):
            raise NameTakenError(f"{resource.kind} {key[1]} exists and is not this operator's; remove it")
        if found and is_terminating(found):
            raise NameTakenError(f"{resource.kind} {key[1]} is still being deleted; look at its finalizers")
        if matches(manifest, found):
            return False
        path, params = resource.path(*key), {"fieldManager": MANAGER, "force": "true"}
        reply = await self.client.call("PATCH", path, manifest, params=params, content_type=APPLY)
        _log.info("applied %s %s", resource.kind, "/".join(filter(None, key)))
        return version_of(self.keep(resource, reply)) != version_of(found or {})

    async def find(self, resource: Resource, key: Key) -> Obj | None:
        """Returns an object that the operator owns, read from the server since the informer may be behind."""
        found = await self._read(resource, key)
        return found if found and _is_ours(found) and not is_terminating(found) else None

    async def remove(self, resource: Resource, key: Key) -> None:
        """Deletes the object if the operator owns it. Raises KubeError."""
        if found := await self.find(resource, key):
            with suppress(NotFoundError):
                await self.client.delete(resource, key, uid=found["metadata"]["uid"])
            _log.info("deleted %s %s", resource.kind, "/".join(filter(None, key)))
        self._replies.pop((resource, key), None)

    async def _read(self, resource: Resource, key: Key) -> Obj | None:
        with suppress(NotFoundError):
            return await self.client.get(resource, key)
        return None


def _is_ours(obj: Obj) -> bool:
    """Returns whether the operator owns the object, by its labels or else by its field managers."""
    managers = [entry.get("manager") for entry in dig(obj, "metadata", "managedFields") or ()]
    return MANAGER in managers or owner_of(obj) is not None
