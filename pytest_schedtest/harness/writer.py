"""The harness's writes: entered in a ledger, and followed until the mirror has seen them."""

import time
from collections.abc import Collection
from copy import copy
from typing import Any

from pytest_schedtest.harness.ledger import Ledger
from pytest_schedtest.harness.site import Site
from pytest_schedtest.harness.tenant import Tenant
from pytest_schedtest.kube.client import JSON_PATCH, MERGE
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.objects import (
    Key,
    Obj,
    condition_of,
    dig,
    is_terminating,
    key_of,
    uid_of,
    version_of,
)
from pytest_schedtest.kube.resources import DEFINITIONS, NODES, Resource

_ADMISSION_SECONDS = 3


class Writer:
    """Raises ApiError when the API server refuses.

    `controllers` are those that its objects are meant for. What it writes `for_real` is meant for them all.
    """

    def __init__(self, site: Site, *, controllers: Collection[str] = (), for_real: bool = False) -> None:
        self._tenant = site.ownership and Tenant(site, site.ownership, controllers, for_real=for_real)
        self.ledger = Ledger(site)
        self._site = site
        self._versions: dict[Resource, int] = {}
        self.altered: set[tuple[str, str]] = set()
        """The resources of which it has changed or deleted an object."""
        self._deleted: list[tuple[Resource, Key, str]] = []

    def meant_for(self, *controllers: str) -> "Writer":
        """One with the same ledger, whose objects come to no harm from those controllers."""
        other, site = copy(self), self._site
        other._tenant = site.ownership and Tenant(site, site.ownership, controllers, for_real=False)  # noqa: SLF001
        return other

    async def create(self, manifest: Obj, namespace: str) -> Obj:
        """Make an object, with its status. `namespace` is for one that needs it and names none."""
        resource = await self._site.resource(manifest["kind"], manifest["apiVersion"])
        metadata = {key: value for key, value in manifest["metadata"].items() if key != "namespace"}
        if resource.namespaced:
            metadata["namespace"] = manifest["metadata"].get("namespace") or namespace
        manifest = {**manifest, "metadata": metadata}
        self._learn(resource, manifest)
        obj = await (
            self._tenant.create(resource, manifest, self._admit)
            if self._tenant
            else self._admit(resource, manifest)
        )
        self.ledger.made(resource, key_of(obj), uid_of(obj))
        self.wrote(resource, version_of(obj))
        if resource == DEFINITIONS:
            await self._wait_served(obj)
        elif manifest.get("status") and "status" in resource.subresources and resource != NODES:
            obj = await self.patch(resource, obj, {"status": manifest["status"]}, subresource="status")
        return obj

    async def patch(self, resource: Resource, obj: Obj, patch: Any, *, subresource: str = "") -> Obj:
        """A list is a JSON patch, and a mapping a merge patch."""
        self._learn(resource, patch)
        patched = await self._tenant.patch(resource, obj, patch, subresource) if self._tenant else None
        self.ledger.about_to_change(resource, obj)
        self.altered.add(resource.id)
        if patched is None:
            kind = JSON_PATCH if isinstance(patch, list) else MERGE
            reply = await self._site.client.patch(
                resource, key_of(obj), patch, subresource=subresource, kind=kind
            )
            patched = self._site.shown(resource, reply)
        self.wrote(resource, version_of(patched))
        released = is_terminating(patched) and not dig(patched, "metadata", "finalizers")
        if (
            released
            and not dig(patched, "metadata", "deletionGracePeriodSeconds")
            and not _is_namespace(patched)
        ):
            self.removed(resource, key_of(obj), uid_of(obj))
        return patched

    async def delete(self, resource: Resource, obj: Obj, *, grace: int | None = None) -> None:
        if self._tenant:
            self._tenant.require_own(obj)
        self.ledger.about_to_change(resource, obj)
        self.altered.add(resource.id)
        left = await self._site.client.delete(resource, key_of(obj), grace=grace)
        lingers = dig(left, "metadata", "finalizers") or dig(left, "metadata", "deletionGracePeriodSeconds")
        if lingers or _is_namespace(left):
            self.wrote(resource, version_of(left))
        else:
            self.removed(resource, key_of(obj), uid_of(obj))

    def wrote(self, resource: Resource, version: int) -> None:
        self._versions[resource] = max(version, self._versions.get(resource, 0))

    def removed(self, resource: Resource, key: Key, uid: str) -> None:
        self._deleted.append((resource, key, uid))

    async def wait_seen(self) -> None:
        """Until the mirror shows every write so far."""
        mirror = self._site.mirror

        def seen() -> bool:
            while self._deleted:
                resource, key, uid = self._deleted[-1]
                if dig(mirror.objects(resource).get(key), "metadata", "uid") == uid:
                    return False
                self._deleted.pop()
            return all(
                mirror.version(r) >= version for r, version in self._versions.items() if mirror.follows(r)
            )

        await self._site.wait(seen, "a watch to report a write")

    def _learn(self, resource: Resource, body: Any) -> None:
        if resource.id == ("", "secrets"):
            self._site.proxy.redactor.without_data(body, in_secret=True)

    async def _admit(self, resource: Resource, manifest: Obj) -> Obj:
        """Admission reads priority classes from a cache of its own, which nobody can watch."""
        deadline = time.monotonic() + _ADMISSION_SECONDS * self._site.scale
        while True:
            try:
                return await self._site.client.create(
                    resource, manifest, params={"fieldValidation": "Strict"}
                )
            except ApiError as error:
                if "no PriorityClass with name" not in str(error) or time.monotonic() > deadline:
                    raise

    async def _wait_served(self, definition: Obj) -> None:
        definitions, key = self._site.mirror.objects(DEFINITIONS), key_of(definition)
        await self._site.wait(
            lambda: condition_of(definitions.get(key, {}), "Established").get("status") == "True",
            f"the definition {key[1]} to be established",
        )
        spec = definition["spec"]
        deadline = time.monotonic() + _ADMISSION_SECONDS * self._site.scale
        while time.monotonic() < deadline:  # Discovery follows within moments, and has no watch.
            if await self._site.discovery.by_plural(spec["names"]["plural"], spec["group"]):
                return


def _is_namespace(obj: Obj) -> bool:
    return obj.get("kind") == "Namespace"
