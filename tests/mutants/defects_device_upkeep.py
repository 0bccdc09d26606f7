"""Defects in keeping track of devices: lost wake-ups, leaks, and writes that go wrong."""

from mutation import (
    IGNORED_FIELD,
    LEAK,
    MISSED_WAKE_UP,
    OTHER,
    around,
    deafen,
    deleted,
    mutant,
    replace,
    updated,
)

from pytest_schedtest.bundled.scheduler import nodes
from pytest_schedtest.bundled.scheduler.devices.claims import CachedClaim, ClaimCache
from pytest_schedtest.bundled.scheduler.devices.writes import ClaimWriter
from pytest_schedtest.bundled.scheduler.informers import SharedInformers
from pytest_schedtest.bundled.scheduler.interface import FREED_DEVICES, OWN_POD, Refusal
from pytest_schedtest.bundled.scheduler.plugins.dynamic_resources import DynamicResources
from pytest_schedtest.bundled.scheduler.plugins.fit import NodeResourcesFit
from pytest_schedtest.bundled.scheduler.plugins.gates import SchedulingGates
from pytest_schedtest.bundled.scheduler.queue import SchedulingQueue
from pytest_schedtest.kube.devices import (
    DEVICE_CLASSES,
    RESOURCE_CLAIMS,
    RESOURCE_SLICES,
    allocation_of,
    held_devices,
)
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.objects import key_of
from pytest_schedtest.kube.pods import amounts
from pytest_schedtest.kube.resources import NODES, PODS

CARD = "sched.test/card"


@mutant(
    MISSED_WAKE_UP,
    "devices-slice-wakes",
    "devices-two-obstacles[room-first]",
    "devices-preemption-becomes-possible",
    "devices-freed-in-gap[slice-published]",
)
def slices_unheard():
    """A change to a slice wakes nobody."""
    deafen(DynamicResources, RESOURCE_SLICES)


@mutant(MISSED_WAKE_UP, "devices-slice-deletion-wakes")
def slice_deletion_unheard():
    """A slice's deletion wakes nobody."""
    deafen(DynamicResources, RESOURCE_SLICES, deleted)


@mutant(MISSED_WAKE_UP, "devices-class-wakes", "devices-freed-in-gap[class-widened]")
def device_classes_unheard():
    """A change to a device class wakes nobody."""
    deafen(DynamicResources, DEVICE_CLASSES)


@mutant(
    MISSED_WAKE_UP,
    "devices-own-claim-wakes",
    "devices-own-allocation-wakes",
    "devices-generated-claim-wakes[status-first]",
)
def own_device_claim_unheard():
    """A change to its ResourceClaim does not wake a pod."""
    deafen(DynamicResources, RESOURCE_CLAIMS)


@mutant(MISSED_WAKE_UP, "devices-generated-claim-wakes[claim-first]")
def generated_name_unheard():
    """A pod is not woken when its status names its claim."""
    deafen(DynamicResources, OWN_POD)


@mutant(
    MISSED_WAKE_UP,
    "devices-freed-device-wakes",
    "devices-freed-in-gap[claim-deallocated, claim-deleted, claim-replaced]",
    "devices-failed-write-wakes-rival",
    "devices-held-pod-frees-its-device",
    "devices-pod-deleted-mid-allocation",
)
def freed_devices_unheard():
    """A device that becomes free wakes nobody."""
    deafen(DynamicResources, FREED_DEVICES)


@mutant(MISSED_WAKE_UP, "devices-node-wakes")
def nodes_unheard_by_devices():
    """A change to the nodes wakes no pod that lacks a device."""
    deafen(DynamicResources, NODES)


@mutant(
    MISSED_WAKE_UP,
    "devices-shared-claim-mid-allocation[write-held]",
    "devices-shared-claim-outlives-rejection",
)
def sharer_never_woken():
    """A pod is refused while its claim is being allocated for another, and nothing wakes it."""
    for resource in (RESOURCE_CLAIMS, FREED_DEVICES, PODS):
        deafen(DynamicResources, resource)

    @around(DynamicResources, "pre_filter")
    def _(original, self, pod, state):
        found = (self._cache.claims.get((pod.namespace, name)) for name in pod.resource_claims)
        is_busy = any(claim and claim.planned for claim in found)
        return Refusal("its claim is being allocated") if is_busy else original(self, pod, state)


@mutant(OTHER, "devices-slow-write-keeps-its-device[write-held]", "devices-held-pod-keeps-its-device")
def planned_devices_uncounted():
    """A device is taken only once its allocation has been written."""
    replace(
        CachedClaim, "devices", property(lambda self: set() if self.is_deleted else held_devices(self.stored))
    )


@mutant(OTHER, "devices-counted-before-it-is-seen")
def written_devices_uncounted():
    """Between the reply to an allocation and its watch event, the device looks free."""

    @around(ClaimWriter, "reserve")
    async def _(original, self, claim, pod, allocation):
        before = claim.stored
        await original(self, claim, pod, allocation)
        claim.stored = self.cache._handle.watch(RESOURCE_CLAIMS).get(key_of(before), before)  # noqa: SLF001


@mutant(OTHER, "devices-reply-lost-with-rival")
def lost_reply_frees_the_device():
    """A write that reports an error is taken to have had no effect."""

    async def skip(*_):
        """The claim is not read again."""

    replace(ClaimWriter, "_read", skip)


@mutant(OTHER, "devices-allocated-by-another", "devices-killed-mid-allocation[write-landed]")
def only_own_allocations_counted():
    """Only the devices that this process has allocated count as taken."""
    own = set()

    @around(ClaimCache, "assume")
    def _(original, self, claim, pod_uid, allocation=None):
        own.update(held_devices({"status": {"allocation": allocation}}))
        original(self, claim, pod_uid, allocation)

    @around(ClaimCache, "is_taken")
    def _(original, self, device):
        return original(self, device) and device in own


@mutant(OTHER, "devices-restart")
def starts_before_claims_are_listed():
    """Pods are scheduled before the first list of claims, and a claim that is unknown is passed over."""

    @around(SharedInformers, "start")
    async def _(original, self, tasks):
        self._informers[RESOURCE_CLAIMS, frozenset()][0].synced.set()
        await original(self, tasks)

    @around(DynamicResources, "pre_filter")
    def _(original, self, pod, state):
        if not self._cache.claims:
            pod.resource_claims = ()
        return original(self, pod, state)


@mutant(
    OTHER,
    "devices-write-retried[first-write-fails, allocation-fails]",
    "devices-second-claim-retried",
    "devices-reservation-retried[fails]",
)
def failed_claim_write_ignored():
    """A pod is bound although a write to its claim has failed."""

    @around(ClaimWriter, "reserve")
    async def _(original, *arguments):
        try:
            await original(*arguments)
        except KubeError:
            return


@mutant(OTHER, "devices-bind-retried", "devices-write-retried[reply-lost]")
def pod_with_claim_never_retried():
    """After an error, a pod with a claim waits for a change that never comes."""

    @around(SchedulingQueue, "failed")
    def _(original, self, entry):
        return self.refused(entry, {"Nothing"}) if entry.pod.resource_claims else original(self, entry)


@mutant(LEAK, "devices-failed-write-leaks-nothing", "devices-held-pod-frees-its-device")
def planned_devices_leak():
    """Devices that were chosen for a pod stay taken if it is never bound."""

    @around(ClaimCache, "forget")
    def _(original, self, claim, pod_uid):
        if allocation_of(claim.stored):
            original(self, claim, pod_uid)


@mutant(LEAK, "devices-failed-bind-leaks-nothing")
def failed_bind_leaks_devices():
    """The devices of a pod whose bind has failed stay taken for good."""

    @around(DynamicResources, "unreserve")
    def _(original, self, pod, state, node):
        original(self, pod, state, node)
        for claim in state[self.name].claims if self.name in state else ():
            self._cache._holders.update(claim.devices)  # noqa: SLF001


@mutant(LEAK, "devices-refused-pod-holds-nothing")
def refused_pod_keeps_devices():
    """A refused pod keeps the devices that its first claim could have had."""

    @around(DynamicResources, "post_filter")
    def _(original, self, pod, state, diagnosis):
        for node in self.handle.cache.nodes.values() if pod.resource_claims else ():
            self._cache._holders.update(device.id for device in self._inventory.devices_for(node.obj)[0][:1])  # noqa: SLF001
        original(self, pod, state, diagnosis)


@mutant(OTHER, "devices-claim-replaced-mid-allocation")
def claims_uid_ignored():
    """After a conflict, the allocation is written to whichever claim has the name."""

    @around(ClaimWriter, "_reserve")
    async def _(original, self, claim, pod, allocation):
        namesake = self.cache.claims.get(key_of(claim.stored), claim)
        if namesake is not claim:
            self.cache.assume(namesake, pod.uid, allocation)
        await original(self, namesake, pod, allocation)


@mutant(OTHER, "devices-gated-pod-holds-nothing")
def gated_pod_gets_devices():
    """A gated pod's claims are allocated while it waits."""

    @around(SchedulingGates, "pre_enqueue")
    def _(original, self, pod):
        if (refusal := original(self, pod)) and pod.resource_claims:
            plugin, state = self.handle._profile.plugins["DynamicResources"], {}  # noqa: SLF001
            node = next(iter(self.handle.cache.nodes.values()))
            if not plugin.pre_filter(pod, state) and not plugin.filter(pod, state, node):
                plugin.reserve(pod, state, node.name)
                self.handle.spawn(plugin.pre_bind(pod, state, node.name), "allocate early")
        return refusal


@mutant(IGNORED_FIELD, "devices-plugin-counts", "devices-plugin-wakes[device-recovers]")
def unhealthy_devices_counted():
    """A node is taken to have its capacity of an extended resource."""

    @around(nodes, "allocatable_of")
    def _(original, node):
        capacity = amounts(node.get("status", {}).get("capacity"))
        return original(node) | {name: amount for name, amount in capacity.items() if "/" in name}


@mutant(MISSED_WAKE_UP, "devices-plugin-wakes")
def extended_resources_unheard():
    """Nothing wakes a pod that asks for an extended resource."""
    deafen(NodeResourcesFit, NODES, lambda pod, old, new: CARD in pod.requests and updated(pod, old, new))
    deafen(NodeResourcesFit, PODS, lambda pod, *_: CARD in pod.requests)


@mutant(OTHER, "devices-plugin-device-fails")
def overcommitted_node_takes_nothing():
    """A node that has too little of any resource takes no pod."""

    @around(NodeResourcesFit, "filter")
    def _(original, self, pod, state, node):
        is_over = any(amount > node.allocatable.get(name, 0) for name, amount in node.used.items())
        return Refusal("node(s) were overcommitted") if is_over else original(self, pod, state, node)


@mutant(OTHER, "devices-plugin-preemption")
def no_preemption_for_extended_resources():
    """A lack of an extended resource counts as something that preemption can't resolve."""

    @around(NodeResourcesFit, "filter")
    def _(original, self, pod, state, node):
        refusal = original(self, pod, state, node)
        return Refusal(refusal.reason) if refusal and CARD in refusal.reason else refusal
