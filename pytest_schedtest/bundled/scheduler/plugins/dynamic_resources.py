"""Allocates devices to a pod's ResourceClaims, and keeps the pod on the nodes that can reach them."""

import asyncio
import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from pytest_schedtest.bundled.scheduler.devices.claims import CachedClaim, ClaimCache
from pytest_schedtest.bundled.scheduler.devices.inventory import Inventory
from pytest_schedtest.bundled.scheduler.devices.requests import (
    AllocationError,
    Pick,
    allocation_for,
    read_requests,
)
from pytest_schedtest.bundled.scheduler.devices.search import DeviceSearch
from pytest_schedtest.bundled.scheduler.devices.writes import ClaimWriter
from pytest_schedtest.bundled.scheduler.interface import FREED_DEVICES, Skip
from pytest_schedtest.bundled.scheduler.plugins.storage import differs, is_relabelled
from pytest_schedtest.bundled.scheduler.sdk import (
    NODES,
    OWN_POD,
    PODS,
    SKIP,
    Diagnosis,
    Handle,
    Node,
    Plugin,
    Pod,
    Refusal,
    State,
    Wake,
)
from pytest_schedtest.kube.devices import DEVICE_CLASSES, RESOURCE_CLAIMS, RESOURCE_SLICES, is_reserved_for
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.objects import Obj, is_terminating, key_of, owner_uids
from pytest_schedtest.kube.selectors import selects_node

MOST_CONSUMERS = 256
"""The API's limit on the pods that share one claim."""

_log = logging.getLogger(__name__)


@dataclass
class _Plan:
    """Holds what one attempt knows about the pod's claims."""

    claims: list[CachedClaim]
    search: DeviceSearch
    picks: dict[str, list[Pick]] = field(default_factory=dict)
    """The devices that were found, by node."""
    out_of_reach: set[CachedClaim] = field(default_factory=set)
    """The allocated claims that have kept the pod off a node."""
    reserved: dict[CachedClaim, Obj] = field(default_factory=dict)
    """Each claim's allocation, from Reserve until it has been written."""


class DynamicResources(Plugin):
    """Chooses devices together with the node, and writes them to the claims at PreBind."""

    name = "DynamicResources"

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self._inventory = handle.shared(Inventory)
        self._cache = handle.shared(ClaimCache)
        self._classes = handle.watch(DEVICE_CLASSES)
        self._writer = ClaimWriter(handle.client, self._cache)

    def wakes_on(self) -> Iterable[Wake]:
        return [
            Wake(FREED_DEVICES),
            Wake(RESOURCE_CLAIMS, _is_own_claim),
            Wake(RESOURCE_SLICES, differs),
            Wake(DEVICE_CLASSES, differs),
            Wake(NODES, is_relabelled),
            Wake(PODS, _shared_a_claim),
            Wake(OWN_POD, lambda _, old, new: old.resource_claims != new.resource_claims),
        ]

    def pre_filter(self, pod: Pod, state: State) -> Refusal | Skip | None:
        if not pod.resource_claims:
            return SKIP
        try:
            claims = [self._usable_claim(pod, name) for name in pod.resource_claims]
            unallocated = (claim.stored for claim in claims if claim.allocation is None)
            requests = [options for claim in unallocated for options in read_requests(claim, self._classes)]
        except AllocationError as error:
            return Refusal(str(error))
        state[self.name] = _Plan(claims, DeviceSearch(requests, self._cache.is_taken))
        return None

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        plan: _Plan = state[self.name]
        if far := [
            c for c in plan.claims if not selects_node((c.allocation or {}).get("nodeSelector"), node.obj)
        ]:
            plan.out_of_reach.update(far)
            return Refusal("node(s) couldn't reach the devices of an allocated claim")
        if node.name not in plan.picks:
            devices, is_whole = self._inventory.devices_for(node.obj)
            try:
                picks = plan.search.run(devices, is_whole=is_whole)
            except AllocationError as error:
                return Refusal(f"node(s) where {error}")
            if picks is None:
                return Refusal("node(s) had too few suitable devices")
            plan.picks[node.name] = picks
        return None

    def post_filter(self, pod: Pod, state: State, diagnosis: Diagnosis) -> None:
        """Gives up what an earlier attempt has reserved, and an unused allocation that is in the way."""
        in_the_way = state[self.name].out_of_reach if self.name in state else ()
        for name in filter(None, pod.resource_claims):
            claim = self._cache.claims.get((pod.namespace, name))
            if claim and (
                is_reserved_for(claim.stored, pod.obj) or (claim in in_the_way and not claim.consumers)
            ):
                self.handle.spawn(self._release(claim, pod), f"release the claim {name}")

    def reserve(self, pod: Pod, state: State, node: str) -> None:
        if self.name not in state:
            return
        plan: _Plan = state[self.name]
        for claim in plan.claims:
            new = allocation_for(claim.stored, plan.picks[node], node) if claim.allocation is None else None
            self._cache.assume(claim, pod.uid, new)
            plan.reserved[claim] = claim.allocation or {}

    def unreserve(self, pod: Pod, state: State, node: str) -> None:
        """Keeps a written reservation, so that the claim controller frees the devices if the pod goes."""
        reserved = state[self.name].reserved if self.name in state else {}
        while reserved:
            self._cache.forget(reserved.popitem()[0], pod.uid)

    async def pre_bind(self, pod: Pod, state: State, node: str) -> None:
        reserved = state[self.name].reserved if self.name in state else {}
        for claim in list(reserved):
            # The write outlives a cancelled attempt, and keeps the devices until its result is known.
            errors: list[Exception] = []
            write = self._write(claim, pod, reserved.pop(claim), errors)
            await asyncio.shield(self.handle.spawn(write, f"reserve a claim for {pod}"))
            if errors:
                raise errors[0]

    def _usable_claim(self, pod: Pod, name: str | None) -> CachedClaim:
        """Returns one of the pod's claims. Raises AllocationError if it can't be used on any node."""
        if name is None:
            raise AllocationError("a claim has not been generated from its template yet")
        claim = self._cache.claims.get((pod.namespace, name))
        if claim is None or is_terminating(claim.stored):
            raise AllocationError(f"the ResourceClaim {name} is missing or being deleted")
        is_generated = all(entry.get("resourceClaimName") != name for entry in pod.spec["resourceClaims"])
        if is_generated and pod.uid not in owner_uids(claim.stored):
            raise AllocationError(f"the ResourceClaim {name} was not made for this pod")
        if len(claim.consumers | {pod.uid}) > MOST_CONSUMERS:
            raise AllocationError(f"the ResourceClaim {name} is reserved for {MOST_CONSUMERS} other pods")
        return claim

    async def _write(self, claim: CachedClaim, pod: Pod, allocation: Obj, errors: list[Exception]) -> None:
        try:
            await self._writer.reserve(claim, pod, allocation)
        except Exception as error:  # noqa: BLE001 - pre_bind raises it, if the attempt is still running
            errors.append(error)
        finally:
            self._cache.forget(claim, pod.uid)

    async def _release(self, claim: CachedClaim, pod: Pod) -> None:
        try:
            await self._writer.release(claim, pod)
        except KubeError as error:
            _log.warning("can't release a claim of pod %s: %s", pod, error)
            self.handle.wake(pod.uid)


def _is_own_claim(pod: Pod, old: Obj | None, new: Obj | None) -> bool:
    namespace, name = key_of(new or old or {})
    return namespace == pod.namespace and name in pod.resource_claims


def _shared_a_claim(pod: Pod, old: Pod | None, new: Pod | None) -> bool:
    """Returns whether a pod that may have planned an allocation for one of this pod's claims has gone."""
    if old is None or new is not None or old.namespace != pod.namespace:
        return False
    return not set(old.resource_claims).isdisjoint(pod.resource_claims)
