"""Defects in choosing devices."""

from dataclasses import replace as changed

from mutation import IGNORED_FIELD, OTHER, around, misread, mutant, nothing, replace

from pytest_schedtest.bundled.scheduler.devices import claims, inventory, requests, search
from pytest_schedtest.bundled.scheduler.devices.claims import ClaimCache
from pytest_schedtest.bundled.scheduler.devices.inventory import Pool
from pytest_schedtest.bundled.scheduler.devices.requests import AllocationError, Request
from pytest_schedtest.bundled.scheduler.devices.search import DeviceSearch
from pytest_schedtest.bundled.scheduler.interface import SKIP
from pytest_schedtest.bundled.scheduler.plugins import dynamic_resources
from pytest_schedtest.bundled.scheduler.plugins.dynamic_resources import DynamicResources
from pytest_schedtest.bundled.scheduler.plugins.preemption import DefaultPreemption
from pytest_schedtest.kube.devices import device_of, results_of


def misread_request(edit):
    """Makes the scheduler see each request with the fields that `edit(request, body)` returns."""

    @around(requests, "_read_request")
    def _(original, claim, name, body, classes):
        request = original(claim, name, body, classes)
        return changed(request, **edit(request, body))


def misread_requests(edit):
    """Makes the scheduler see the list of alternatives that `edit` returns for each request."""

    @around(dynamic_resources, "read_requests")
    def _(original, *arguments):
        return [edit(options) for options in original(*arguments)]


@mutant(IGNORED_FIELD, "devices-basic", "devices-empty-claim", "devices-template")
def claims_ignored():
    """A pod's resourceClaims are not read."""
    misread(lambda spec: spec.pop("resourceClaims", None))


@mutant(OTHER, "devices-burst", "devices-republished-device-stays-taken", "devices-network-attached")
def allocated_devices_look_free():
    """A device that a claim has is given to the next claim too."""
    replace(ClaimCache, "is_taken", lambda *_: False)


@mutant(IGNORED_FIELD, "devices-count[one-request, two-requests]")
def count_ignored():
    """Each request for a number of devices gets one."""
    misread_request(lambda request, _: {"count": request.count and 1})


@mutant(OTHER, "devices-count[two-claims]")
def own_claims_overlap():
    """Two claims of one pod may get the same device."""
    replace(search, "_excludes", lambda earlier, later: earlier.claim is later.claim)


@mutant(IGNORED_FIELD, "devices-all", "devices-all-waits-for-last-user")
def all_taken_for_one():
    """A request for all devices gets one."""
    misread_request(lambda request, _: {"count": request.count or 1})


@mutant(OTHER, "devices-all-needs-one", "devices-first-available[all-of-nothing-in-first]")
def all_of_nothing_is_enough():
    """A request for all devices is met where there are none."""
    replace(DeviceSearch, "_count", lambda self, request: request.count or len(self._candidates[request]))


@mutant(IGNORED_FIELD, "devices-all-waits-for-whole-pool")
def slice_count_ignored():
    """A pool counts as complete whatever its resourceSliceCount says."""

    @around(Pool, "__init__")
    def _(original, self, slices):
        original(self, slices)
        self.is_usable = True


@mutant(IGNORED_FIELD, "devices-old-generation")
def generation_ignored():
    """The slices of every generation give devices."""

    @around(Pool, "__init__")
    def _(original, self, slices):
        pool = {"generation": 1, "resourceSliceCount": len(slices)}
        original(self, {name: spec | {"pool": spec["pool"] | pool} for name, spec in slices.items()})


@mutant(IGNORED_FIELD, "devices-selector")
def request_selectors_ignored():
    """Only the selectors of the class are read."""
    misread_request(lambda r, _: {"selectors": r.selectors[: len(r.device_class["spec"]["selectors"])]})


@mutant(IGNORED_FIELD, "devices-class-selects")
def class_selectors_ignored():
    """Only the selectors of the request are read."""
    misread_request(lambda r, _: {"selectors": r.selectors[len(r.device_class["spec"]["selectors"]) :]})


@mutant(OTHER, "devices-selector-error")
def selector_error_selects():
    """A selector that can't be evaluated accepts the device."""

    @around(Request, "selects")
    def _(original, self, device):
        try:
            return original(self, device)
        except AllocationError:
            return True


@mutant(
    IGNORED_FIELD, "devices-match-attribute", "devices-first-available-among-others[count-against-constraint]"
)
def match_attribute_ignored():
    """A claim's constraints are not read."""
    misread_request(lambda *_: {"same_attributes": []})


@mutant(IGNORED_FIELD, "devices-match-attribute-scope")
def constraint_binds_everything():
    """A constraint applies to all requests, and is shared by a pod's claims."""
    replace(requests, "_names", lambda *_: True)
    misread_request(
        lambda request, _: {"same_attributes": [(name, name) for _, name in request.same_attributes]}
    )


@mutant(
    OTHER,
    "devices-choosy-request-comes-last",
    "devices-first-available-among-others[before-a-request]",
)
def no_backtracking():
    """The first choice for a request is never taken back."""

    @around(DeviceSearch, "_choices")
    def _(original, *arguments):
        first = next(original(*arguments), None)
        return iter([first] if first else [])


@mutant(
    IGNORED_FIELD,
    "devices-first-available[second-fits, third-fits, count-in-second, all-in-second, all-in-third]",
    "devices-first-available-among-others",
    "devices-first-available-wakes",
)
def only_first_entry_tried():
    """A prioritized list is met by its first entry, or not at all."""
    misread_requests(lambda options: options[:1])


@mutant(OTHER, "devices-first-available[first-fits, all-in-first]")
def last_entry_preferred():
    """A prioritized list is tried from its end."""
    misread_requests(lambda options: options[::-1])


@mutant(OTHER, "devices-claim-not-ready")
def unusable_device_claim_passed_over():
    """A claim that is missing or being deleted is taken to set no condition."""

    @around(DynamicResources, "pre_filter")
    def _(original, self, pod, state):
        return original(self, pod, state) and SKIP


@mutant(IGNORED_FIELD, "devices-shared-claim", "devices-shared-claim-node-full", "devices-network-reach")
def allocations_nodes_ignored():
    """An allocated claim keeps its pod off no node."""
    replace(dynamic_resources, "selects_node", lambda *_: True)


@mutant(OTHER, "devices-network-reach")
def one_slices_nodes_written():
    """An allocation names the nodes that reach its first device."""

    @around(requests, "_node_term")
    def _(original, slices, node):
        return original(slices[:1], node)


@mutant(OTHER, "devices-network-attached")
def network_device_tied_to_node():
    """Every allocation names only the node of the first pod."""

    @around(requests, "_node_term")
    def _(original, _slices, node):
        return original([{"nodeName": node}], node)


@mutant(OTHER, "devices-shared-and-own-claims")
def mixed_claims_refused():
    """A pod is refused if only some of its claims are allocated."""

    @around(DynamicResources, "pre_filter")
    def _(original, self, pod, state):
        found = [self._cache.claims.get((pod.namespace, name)) for name in pod.resource_claims]
        is_mixed = len({claim.allocation is None for claim in found if claim}) > 1
        return dynamic_resources.Refusal("mixed claims") if is_mixed else original(self, pod, state)


@mutant(OTHER, "devices-same-name")
def device_known_by_name():
    """A device is taken if any of its name is."""
    replace(ClaimCache, "is_taken", lambda self, device: any(one[2] == device[2] for one in self._holders))


@mutant(OTHER, "devices-withdrawn-device[slice-deleted]", "devices-taken-in-gap[slice-deleted]")
def deleted_slice_kept():
    """The devices of a deleted slice stay in the cache."""

    @around(inventory.Inventory, "_on_slice")
    def _(original, self, old, new):
        if new:
            original(self, old, new)


@mutant(OTHER, "devices-withdrawn-device[left-out]", "devices-slice-wakes[device-added, attribute-changed]")
def slice_update_ignored():
    """A slice is read once, when it is new."""

    @around(inventory.Inventory, "_on_slice")
    def _(original, self, old, new):
        if not (old and new):
            original(self, old, new)


@mutant(IGNORED_FIELD, "devices-admin-access[after-a-user, all-after-a-user]", "devices-admin-leaves")
def admin_access_ignored():
    """A request for admin access is an ordinary request."""
    misread_request(lambda *_: {"is_admin": False})


@mutant(OTHER, "devices-admin-access[before-a-user, in-one-pod-admin-last, in-one-pod-admin-first]")
def admin_access_takes_the_device():
    """A device to which a claim has admin access counts as taken."""
    replace(claims, "held_devices", lambda claim: set(map(device_of, results_of(claim))))


@mutant(IGNORED_FIELD, "devices-configuration")
def configuration_dropped():
    """An allocation carries no configuration."""
    replace(requests, "_configs", lambda *_: [])


@mutant(OTHER, "devices-configuration-scope")
def configuration_widened():
    """Configuration applies to every request, whichever it names."""

    @around(requests, "_configs")
    def _(original, *arguments):
        return [config | {"requests": []} for config in original(*arguments)]


@mutant(OTHER, "devices-unused-allocation-moves", "devices-failed-bind-moves-claim")
def claims_never_deallocated():
    """A claim keeps its devices, even if its pod can't run where they are."""
    replace(DynamicResources, "post_filter", nothing)


@mutant(OTHER, "devices-no-futile-preemption", "devices-preemption-where-the-device-is")
def preemption_ignores_devices():
    """A trial preemption leaves out the filter for devices."""

    @around(DynamicResources, "filter")
    def _(original, self, pod, state, node):
        return None if node.supposed else original(self, pod, state, node)


@mutant(OTHER, "devices-victim-with-claim")
def pods_with_claims_never_preempted():
    """A pod that has a claim is no victim."""

    @around(DefaultPreemption, "may_preempt")
    def _(original, self, pod, other):
        return original(self, pod, other) and not other.resource_claims
