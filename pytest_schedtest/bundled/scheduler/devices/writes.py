"""Writes allocations and reservations to ResourceClaims, and takes them back.

Each write has a resourceVersion as its precondition, so it never undoes somebody else's.
"""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from pytest_schedtest.bundled.scheduler.devices.claims import CachedClaim, ClaimCache
from pytest_schedtest.bundled.scheduler.interface import SchedulingError
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.devices import RESOURCE_CLAIMS, allocation_of, consumers_of, is_reserved_for
from pytest_schedtest.kube.errors import ConflictError, KubeError, NotFoundError
from pytest_schedtest.kube.limits import back_off, pauses
from pytest_schedtest.kube.objects import Obj, is_terminating, key_of, name_of

FINALIZER = "resource.kubernetes.io/delete-protection"
"""With this finalizer, Kubernetes' claim controller deallocates a claim when its last pod has gone."""

_MOST_CONFLICTS = 5
_log = logging.getLogger(__name__)


@dataclass
class ClaimWriter:
    """Changes claims. Its methods raise KubeError and SchedulingError."""

    client: Client
    cache: ClaimCache

    async def reserve(self, claim: CachedClaim, pod: Pod, allocation: Obj) -> None:
        """Makes sure that the claim has this allocation, and that it is reserved for the pod."""
        await self._change(claim, partial(self._reserve, claim, pod, allocation))

    async def release(self, claim: CachedClaim, pod: Pod) -> None:
        """Removes the pod's reservation, and deallocates the claim if nobody else uses it."""
        await self._change(claim, partial(self._release, claim, pod))

    async def _reserve(self, claim: CachedClaim, pod: Pod, allocation: Obj) -> None:
        name = name_of(claim.stored)
        if claim.is_deleted or is_terminating(claim.stored):
            raise SchedulingError(f"the claim {name} was deleted")
        if not is_same_allocation(claim.allocation, allocation):
            raise SchedulingError(f"somebody else has changed the allocation of the claim {name}")
        status: Obj = {}
        if allocation_of(claim.stored) is None:
            status["allocation"] = allocation
            if FINALIZER not in (finalizers := claim.stored["metadata"].get("finalizers") or []):
                await self._patch(claim, {"finalizers": [*finalizers, FINALIZER]})
                return await self._reserve(claim, pod, allocation)
        if not is_reserved_for(claim.stored, pod.obj):
            consumer = {"resource": "pods", "name": pod.name, "uid": pod.uid}
            await self._patch(claim, {}, status | {"reservedFor": [*consumers_of(claim.stored), consumer]})
        return None

    async def _release(self, claim: CachedClaim, pod: Pod) -> None:
        if claim.is_deleted or pod.uid in claim.users or allocation_of(claim.stored) is None:
            return
        status: Obj = {"reservedFor": [one for one in consumers_of(claim.stored) if one["uid"] != pod.uid]}
        if claim.consumers <= {pod.uid}:
            status |= {"allocation": None, "devices": None}
        await self._patch(claim, {}, status)

    async def _change(self, claim: CachedClaim, write: Callable[[], Awaitable[None]]) -> None:
        async with claim.lock:
            for conflicts in range(1, _MOST_CONFLICTS + 1):
                try:
                    return await write()
                except KubeError as error:
                    await self._read(claim)
                    if not isinstance(error, ConflictError) or conflicts == _MOST_CONFLICTS:
                        raise
        return None

    async def _patch(self, claim: CachedClaim, metadata: Obj, status: Obj | None = None) -> None:
        precondition = {key: claim.stored["metadata"][key] for key in ("uid", "resourceVersion")}
        patch = {"metadata": metadata | precondition, **({"status": status} if status else {})}
        subresource = "status" if status else ""
        reply = await self.client.patch(RESOURCE_CLAIMS, key_of(claim.stored), patch, subresource=subresource)
        self.cache.remember(claim, reply)

    async def _read(self, claim: CachedClaim) -> None:
        """Finds out whether a failed write took effect. Until then, its devices must stay taken."""
        waits = pauses()
        while not claim.is_deleted:
            try:
                return self.cache.remember(
                    claim, await self.client.get(RESOURCE_CLAIMS, key_of(claim.stored))
                )
            except NotFoundError:
                break
            except KubeError as error:
                _log.warning("can't read the claim %s: %s", name_of(claim.stored), error)
                await back_off(next(waits))
        return None


def is_same_allocation(first: Obj | None, second: Obj) -> bool:
    """Compares the devices and the nodes. The API server and drivers may add to the rest."""

    def substance(allocation: Obj) -> object:
        return (allocation.get("devices") or {}).get("results"), allocation.get("nodeSelector")

    return first is not None and substance(first) == substance(second)
