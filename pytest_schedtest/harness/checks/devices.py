"""The invariants about devices, `no-double-allocation` and `no-bind-without-devices`.

Both allow for a stale cache: a component is held only to what it must have known.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from pytest_schedtest.harness.model.errors import Invariant, Violation
from pytest_schedtest.harness.state.event_log import EventLog
from pytest_schedtest.kube.devices import (
    RESOURCE_CLAIMS,
    RESOURCE_SLICES,
    DeviceId,
    allocation_of,
    claim_names,
    consumers_of,
    device_of,
    is_reserved_for,
    reaches,
    results_of,
)
from pytest_schedtest.kube.objects import Key, Obj, dig, key_of, name_of, uid_of, version_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import NODES, PODS
from pytest_schedtest.kube.selectors import selects_node
from pytest_schedtest.proxy.transport.calls import Call

Versions = dict[Key, list[Obj]]
"""Every known version of each object."""


def claim_writes(log: EventLog) -> Iterator[Call]:
    """Yields the components' writes to claims that took effect."""
    return (call for call in log.history.calls if call.resource_id == RESOURCE_CLAIMS.id and call.took_effect)


def find_double_allocation(log: EventLog) -> Iterator[Violation]:
    """Yields a violation for the first device that was in two allocations at once, or twice in one.

    Only allocations that a component was told succeeded count, because it knows of those without any watch.
    """
    confirmed = {call.version: call for call in claim_writes(log) if call.told_success}
    held: dict[str, Counter[DeviceId]] = {}
    holders: defaultdict[DeviceId, dict[str, Key]] = defaultdict(dict)
    changes = (change for change in log.changes if change.resource_id == RESOURCE_CLAIMS.id)
    for change in sorted(changes, key=lambda change: change.version):
        uid = uid_of(change.obj)
        if allocation_of(change.new) is None:
            for device in held.pop(uid, ()):
                del holders[device][uid]
        elif allocation_of(change.old) is None and (call := confirmed.get(change.version)):
            held[uid] = Counter(_exclusive_devices(change.obj))
            for device, times in held[uid].items():
                holders[device][uid] = key_of(change.obj)
                if times > 1 or len(holders[device]) > 1:
                    keys = list(holders[device].values())
                    names = " and to the claim ".join(key[1] for key in keys) + " twice" * (len(keys) == 1)
                    yield Violation(
                        f"the device {'/'.join(device)} was allocated twice",
                        expected="no device in two allocations (invariant no-double-allocation)",
                        happened=f"{call.by} allocated {'/'.join(device)} to the claim {names}",
                        about=keys,
                        moment=call.began,
                        invariant=Invariant.NO_DOUBLE_ALLOCATION,
                    )
                    return


def _exclusive_devices(claim: Obj) -> Iterator[DeviceId]:
    """Leaves out shares of a device, and admin access. In 1.31, only the request shows the latter."""
    requests = dig(claim, "spec", "devices", "requests") or ()
    admin = {request["name"] for request in requests if request.get("exactly", request).get("adminAccess")}
    for result in results_of(claim):
        if not result.get("shareID") and result["request"] not in admin:
            yield device_of(result)


def find_bind_without_devices(log: EventLog, present: Iterable[Obj]) -> Iterator[Violation]:
    """Yields a violation for the first pod that a component bound without the use of its claims' devices.

    `present` has the nodes, claims and slices as they are now. Any version from before the bind will do.
    """
    versions: defaultdict[str, Versions] = defaultdict(lambda: defaultdict(list))
    wanted = (NODES.id, RESOURCE_CLAIMS.id, RESOURCE_SLICES.id)
    earlier = (obj for c in log.changes if c.resource_id in wanted for obj in (c.old, c.new) if obj)
    for obj in (*present, *earlier):
        versions[obj["kind"]][key_of(obj)].append(obj)
    places = _places(obj for slices in versions[RESOURCE_SLICES.kind].values() for obj in slices)
    written = {call.version for call in claim_writes(log)}
    # A scheduler may trust the nodeSelector of an allocation that somebody else has made.
    own = {
        uid_of(change.obj)
        for change in log.changes
        if change.version in written and allocation_of(change.old) is None and allocation_of(change.new)
    }
    for change in log.changes:
        pod = change.obj
        if change.resource_id != PODS.id or not (change.old and node_of(pod) and not node_of(change.old)):
            continue
        bind = next((call for call in log.binds(pod) if call.took_effect), None)
        extended = dig(pod, "status", "extendedResourceClaimStatus", "resourceClaimName")
        for name in [*claim_names(pod), *filter(None, [extended])] if bind else ():
            known = versions[RESOURCE_CLAIMS.kind].get((key_of(pod)[0], name or ""), ())
            claims = [claim for claim in known if version_of(claim) < change.version]
            nodes = versions[NODES.kind].get(("", node_of(pod)), [])
            problem = _problem(pod, claims, nodes, places if own & set(map(uid_of, claims)) else {})
            if bind and problem:
                claim = (
                    f"the claim {name} {problem}" if name else "a claim had not been made from its template"
                )
                yield Violation(
                    f"pod {name_of(pod)} was bound without its devices",
                    expected="no bind before the pod's claims are allocated within the node's reach, and "
                    "reserved for the pod (invariant no-bind-without-devices)",
                    happened=f"{bind.by} bound pod {name_of(pod)} to {node_of(pod)}, although {claim}",
                    about=[key_of(pod), (key_of(pod)[0], name or "")],
                    moment=bind.began,
                    invariant=Invariant.NO_BIND_WITHOUT_DEVICES,
                )
                return


def _places(slices: Iterable[Obj]) -> dict[DeviceId, list[Obj]]:
    """Returns, for each device, every choice of nodes that it has been published with."""
    places = defaultdict(list)
    for spec in (one["spec"] for one in slices):
        for device in spec.get("devices") or ():
            where = device.get("basic", device) if spec.get("perDeviceNodeSelection") else spec
            places[spec["driver"], spec["pool"]["name"], device["name"]].append(where)
    return places


def _problem(pod: Obj, claims: list[Obj], nodes: list[Obj], places: dict[DeviceId, list[Obj]]) -> str:
    def is_in_reach(claim: Obj, node: Obj) -> bool:
        published = (places.get(device_of(result)) for result in results_of(claim))
        return selects_node(dig(claim, "status", "allocation", "nodeSelector"), node) and all(
            any(reaches(node, where) for where in found) for found in published if found
        )

    if not claims:
        return "did not exist"
    if all(allocation_of(claim) is None for claim in claims):
        return "was not allocated"
    # From 1.36, a claim may be reserved for the pod's group instead.
    is_grouped = "schedulingGroup" in pod["spec"]
    if not (reserved := [c for c in claims if is_reserved_for(c, pod) or (is_grouped and consumers_of(c))]):
        return "was not reserved for it"
    if nodes and not any(is_in_reach(claim, node) for claim in reserved for node in nodes):
        return "had devices that this node can't reach"
    return ""
