"""Reads the objects of dynamic resource allocation (DRA): claims, their allocations, and slices."""

from collections.abc import Iterator

from pytest_schedtest.kube.objects import Obj, dig, name_of, uid_of
from pytest_schedtest.kube.resources import Resource
from pytest_schedtest.kube.selectors import selects_node

DEVICE_GROUP = "resource.k8s.io"
RESOURCE_CLAIMS = Resource(DEVICE_GROUP, "v1", "resourceclaims", "ResourceClaim", namespaced=True)
CLAIM_TEMPLATES = Resource(
    DEVICE_GROUP, "v1", "resourceclaimtemplates", "ResourceClaimTemplate", namespaced=True
)
RESOURCE_SLICES = Resource(DEVICE_GROUP, "v1", "resourceslices", "ResourceSlice", namespaced=False)
DEVICE_CLASSES = Resource(DEVICE_GROUP, "v1", "deviceclasses", "DeviceClass", namespaced=False)

DeviceId = tuple[str, str, str]
"""A device's driver, pool and name."""


def claim_names(pod: Obj) -> Iterator[str | None]:
    """Yields the name of each of a pod's ResourceClaims, or None for one that is still to be generated."""
    statuses = dig(pod, "status", "resourceClaimStatuses") or ()
    generated = {status["name"]: status.get("resourceClaimName") for status in statuses}
    for entry in pod["spec"].get("resourceClaims") or ():
        name = entry.get("resourceClaimName") or generated.get(entry["name"])
        if name or entry["name"] not in generated:  # A status without a name says that none is needed.
            yield name


def allocation_of(claim: Obj | None) -> Obj | None:
    allocation: Obj | None = dig(claim, "status", "allocation")
    return allocation


def results_of(claim: Obj | None) -> list[Obj]:
    """Returns one entry for each device that is allocated to a claim."""
    return dig(allocation_of(claim), "devices", "results") or []


def device_of(result: Obj) -> DeviceId:
    return result["driver"], result["pool"], result["device"]


def held_devices(claim: Obj | None) -> set[DeviceId]:
    """Returns the devices that a claim keeps from other claims. Admin access keeps none."""
    return {device_of(result) for result in results_of(claim) if not result.get("adminAccess")}


def consumers_of(claim: Obj) -> list[Obj]:
    return dig(claim, "status", "reservedFor") or []


def is_reserved_for(claim: Obj, pod: Obj) -> bool:
    return any(consumer["uid"] == uid_of(pod) for consumer in consumers_of(claim))


def reaches(node: Obj, where: Obj) -> bool:
    """Returns whether a node can use the devices of a slice's spec, or a device that names its nodes."""
    if where.get("nodeName"):
        return bool(where["nodeName"] == name_of(node))
    return (
        selects_node(where["nodeSelector"], node) if "nodeSelector" in where else bool(where.get("allNodes"))
    )
