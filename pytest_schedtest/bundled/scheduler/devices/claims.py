"""The scheduler's view of the ResourceClaims, which includes allocations that the watch does not show yet."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field

from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.interface import FREED_DEVICES
from pytest_schedtest.kube.devices import RESOURCE_CLAIMS, DeviceId, allocation_of, consumers_of, held_devices
from pytest_schedtest.kube.objects import Key, Obj, key_of, uid_of, version_of


@dataclass(eq=False)
class CachedClaim:
    """Holds the newest known version of a claim, and what running attempts plan to write to it."""

    stored: Obj
    planned: Obj | None = None
    """An allocation that was chosen at Reserve."""
    users: Counter[str] = field(default_factory=Counter)
    """How many attempts and writes still rely on `planned`, by pod UID."""
    is_deleted: bool = False
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held during a write, so that pods which share the claim don't conflict."""

    @property
    def allocation(self) -> Obj | None:
        stored = allocation_of(self.stored)
        return self.planned if stored is None else stored

    @property
    def consumers(self) -> set[str]:
        return {*self.users, *(consumer["uid"] for consumer in consumers_of(self.stored))}

    @property
    def devices(self) -> set[DeviceId]:
        if self.is_deleted:
            return set()
        return held_devices(self.stored) | held_devices({"status": {"allocation": self.planned}})


class ClaimCache:
    """Caches the claims for all profiles, and counts the devices that they hold."""

    def __init__(self, handle: Handle) -> None:
        self.claims: dict[Key, CachedClaim] = {}
        self._handle = handle
        self._held: dict[CachedClaim, set[DeviceId]] = {}
        self._holders: Counter[DeviceId] = Counter()
        handle.watch(RESOURCE_CLAIMS, self._on_claim)

    def is_taken(self, device: DeviceId) -> bool:
        return device in self._holders

    def assume(self, claim: CachedClaim, pod_uid: str, allocation: Obj | None = None) -> None:
        """Keeps the claim's allocation for a pod, until `forget` has been called as often."""
        claim.planned = claim.planned if allocation is None else allocation
        claim.users[pod_uid] += 1
        self._recount(claim)

    def forget(self, claim: CachedClaim, pod_uid: str) -> None:
        claim.users -= Counter([pod_uid])
        if not claim.users:
            claim.planned = None
            self._recount(claim)

    def remember(self, claim: CachedClaim, obj: Obj) -> None:
        """Takes a version of the claim from the watch or from a reply, unless a newer one is known."""
        if uid_of(obj) == uid_of(claim.stored) and version_of(obj) > version_of(claim.stored):
            claim.stored = obj
            self._recount(claim)

    def _on_claim(self, old: Obj | None, new: Obj | None) -> None:
        if old is None and new:
            claim = self.claims[key_of(new)] = CachedClaim(new)
            self._recount(claim)
        elif new:
            self.remember(self.claims[key_of(new)], new)
        elif old:
            claim = self.claims.pop(key_of(old))
            claim.is_deleted = True
            self._recount(claim)

    def _recount(self, claim: CachedClaim) -> None:
        before, now = self._held.pop(claim, set()), claim.devices
        if now:
            self._held[claim] = now
        self._holders.update(now - before)
        for device in before - now:
            self._holders[device] -= 1
            if not self._holders[device]:
                del self._holders[device]
        if before - now:
            self._handle.announce(FREED_DEVICES, claim.stored, None)
