"""Deletes all objects that have a test run's label."""

import asyncio
import time
from contextlib import suppress

from pytest_schedtest.cluster.rewriter import RUN
from pytest_schedtest.cluster.shared.lock import KEY
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.discovery import Discovery
from pytest_schedtest.kube.errors import ApiError, ConflictError, NotFoundError
from pytest_schedtest.kube.limits import back_off, pauses
from pytest_schedtest.kube.objects import Obj, dig, key_of, name_of, uid_of
from pytest_schedtest.kube.resources import DEFINITIONS, LEASES, NAMESPACES, PODS, Resource

_CONTROLLER_SECONDS = 15.0
"""The time that controllers get to empty a namespace or clear a finalizer, before the clean-up does so."""
_TIMEOUT = 90.0
_POLL = 0.25
_LONGEST_PAUSE = 4
_PARALLEL = 8


class RunCleanup:
    """Deletes the objects of one test run, or of all runs if `run` is empty. The caller must hold RunLock."""

    def __init__(self, client: Client, run: str = "", scale: float = 1) -> None:
        self.removed: dict[str, str] = {}
        """The kind and name of each deleted object, by its UID."""
        self._client = client
        self._selector = {"labelSelector": f"{RUN}={run}" if run else RUN}
        self._scale = scale
        self._kinds: list[Resource] = []
        self._slots = asyncio.Semaphore(_PARALLEL)
        self._force_from = time.monotonic() + _CONTROLLER_SECONDS * scale

    async def run(self) -> list[str]:
        """Deletes the run's objects but not the lock. Returns any left at the time-out. Raises KubeError."""
        discovery, began = Discovery(self._client), time.monotonic()
        await discovery.refresh()
        preferred = {resource.id: resource for resource in reversed(discovery.resources)}
        self._kinds = [resource for resource in preferred.values() if {"list", "delete"} <= resource.verbs]
        while found := await self._find(self._kinds, "", self._selector):
            if time.monotonic() > began + _TIMEOUT * self._scale:
                return [_describe(*entry) for entry in found]
            # Namespaces go first, so that nothing new appears in them. CRDs go after their objects.
            for resource, obj in sorted(found, key=lambda e: (e[0] != NAMESPACES, e[0] == DEFINITIONS)):
                await self._remove(resource, obj)
                self.removed[uid_of(obj)] = _describe(resource, obj)
            await self._empty_namespaces([obj for resource, obj in found if resource == NAMESPACES])
        return []

    async def _empty_namespaces(self, namespaces: list[Obj]) -> None:
        await back_off(_POLL)
        while namespaces and time.monotonic() < self._force_from:
            for namespace in namespaces:  # Their pods have no kubelet that would finish the deletion.
                for entry in await self._find([PODS], name_of(namespace), {}):
                    await self._remove(*entry)
            await back_off(_POLL)
            namespaces = [obj for _, obj in await self._find([NAMESPACES], "", self._selector)]
        for namespace in namespaces:
            inside = [resource for resource in self._kinds if resource.namespaced]
            for entry in (found := await self._find(inside, name_of(namespace), {})):
                await self._remove(*entry)
            if any(resource.kind == "Service" for resource, _ in found):
                continue
            with suppress(NotFoundError, ConflictError):
                path = NAMESPACES.path(name=name_of(namespace), subresource="finalize")
                await self._client.call("PUT", path, {**namespace, "spec": {"finalizers": []}})

    async def _find(
        self, kinds: list[Resource], namespace: str, query: dict[str, str]
    ) -> list[tuple[Resource, Obj]]:
        async def read(resource: Resource) -> list[Obj]:
            waits = pauses(first=0.2)
            while True:
                try:
                    async with self._slots:
                        return (await self._client.read_all(resource, namespace, params=query))[0]
                except ApiError as error:
                    if error.status in (404, 405):  # The resource's CRD has been deleted.
                        return []
                    if error.status < 429 or (pause := next(waits)) > _LONGEST_PAUSE:
                        raise
                await back_off(pause)

        lists = await asyncio.gather(*map(read, kinds))
        return [
            (resource, obj)
            for resource, objects in zip(kinds, lists, strict=True)
            for obj in objects
            if (resource, key_of(obj)) != (LEASES, KEY)
        ]

    async def _remove(self, resource: Resource, obj: Obj) -> None:
        with suppress(NotFoundError, ConflictError):
            left = await self._client.delete(resource, key_of(obj), grace=0, uid=uid_of(obj))
            # A Service's finalizer stands for a cloud's load balancer, which nobody else would remove.
            may_force = resource != DEFINITIONS and resource.kind != "Service"
            if may_force and dig(left, "metadata", "finalizers") and time.monotonic() > self._force_from:
                patch = {"metadata": {"uid": uid_of(obj), "finalizers": None}}
                await self._client.patch(resource, key_of(obj), patch)


def _describe(resource: Resource, obj: Obj) -> str:
    return f"{resource.kind} {'/'.join(filter(None, key_of(obj)))}"
