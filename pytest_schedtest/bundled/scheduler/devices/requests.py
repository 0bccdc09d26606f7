"""Reads what a claim asks for, and writes the allocation that answers it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from pytest_schedtest.bundled.scheduler.devices.inventory import Device
from pytest_schedtest.kube.objects import Key, Obj, dig, name_of

_REQUEST_FIELDS = {"name", "deviceClassName", "selectors", "allocationMode", "count", "adminAccess"}
_HARMLESS_FIELDS = {"tolerations"}
"""A tainted device is never allocated, so ignoring these can't give a wrong allocation."""


class AllocationError(Exception):
    """Raised when a claim can't be allocated for another reason than a lack of devices."""


@dataclass(frozen=True, eq=False)
class Request:
    """A request for devices of one class, or one entry of a prioritized list."""

    claim: Obj
    name: str
    """The name in the allocation: `request`, or `request/subrequest`."""
    device_class: Obj
    selectors: list[str]
    count: int | None
    """None asks for all the devices that match."""
    is_admin: bool
    same_attributes: list[tuple[tuple[str, int], str]]
    """Each `matchAttribute` that applies, after a key that identifies its constraint."""

    def selects(self, device: Device) -> bool:
        try:
            return all(map(device.matches, self.selectors))
        except ValueError as error:
            raise AllocationError(f"a selector of the claim {name_of(self.claim)} failed: {error}") from None


class Pick(NamedTuple):
    """A device that is chosen for a request."""

    request: Request
    device: Device


def read_requests(claim: Obj, classes: Mapping[Key, Obj]) -> list[list[Request]]:
    """Returns the alternatives for each request of a claim, best first. Raises AllocationError."""
    for constraint in dig(claim, "spec", "devices", "constraints") or ():
        _require_known(claim, constraint, {"requests", "matchAttribute"})
    found = []
    for request in dig(claim, "spec", "devices", "requests") or ():
        _require_known(claim, request, {"name", "exactly", "firstAvailable"})
        options = {f"{request['name']}/{one['name']}": one for one in request.get("firstAvailable") or ()}
        options = options or {request["name"]: request["exactly"]}
        found.append([_read_request(claim, name, body, classes) for name, body in options.items()])
    return found


def _read_request(claim: Obj, name: str, body: Obj, classes: Mapping[Key, Obj]) -> Request:
    _require_known(claim, body, _REQUEST_FIELDS | _HARMLESS_FIELDS)
    _require_known(claim, {body["allocationMode"]: True}, {"ExactCount", "All"})
    device_class = classes.get(("", body["deviceClassName"]))
    if device_class is None:
        raise AllocationError(f"the device class {body['deviceClassName']} does not exist")
    selectors = [*(device_class["spec"].get("selectors") or ()), *(body.get("selectors") or ())]
    for selector in selectors:
        _require_known(claim, selector, {"cel"})
    constraints = enumerate(dig(claim, "spec", "devices", "constraints") or ())
    return Request(
        claim,
        name,
        device_class,
        [selector["cel"]["expression"] for selector in selectors],
        count=None if body["allocationMode"] == "All" else body["count"],
        is_admin=bool(body.get("adminAccess")),
        same_attributes=[
            ((name_of(claim), index), one["matchAttribute"])
            for index, one in constraints
            if _names(one, name)
        ],
    )


def _require_known(claim: Obj, part: Obj, known: set[str]) -> None:
    if unknown := sorted(name for name, value in part.items() if value and name not in known):
        raise AllocationError(f"this scheduler does not support {unknown[0]} in the claim {name_of(claim)}")


def _names(rule: Obj, request: str) -> bool:
    """Returns whether a constraint or a configuration applies to a request, or to the list that it is in."""
    return not rule.get("requests") or not {request, request.partition("/")[0]}.isdisjoint(rule["requests"])


def allocation_for(claim: Obj, picks: list[Pick], node: str) -> Obj:
    """Returns the claim's `status.allocation`, from the picks for all of a pod's claims."""
    own = [pick for pick in picks if pick.request.claim is claim]
    results = [
        {"request": request.name, **dict(zip(("driver", "pool", "device"), device.id, strict=True))}
        | ({"adminAccess": True} if request.is_admin else {})
        for request, device in own
    ]
    devices = {"results": results, "config": _configs(claim, list(dict.fromkeys(one.request for one in own)))}
    allocation: Obj = {"devices": {name: entries for name, entries in devices.items() if entries}}
    if term := _node_term([pick.device.slice for pick in own], node):
        allocation["nodeSelector"] = {"nodeSelectorTerms": [term]}
    return allocation


def _configs(claim: Obj, requests: list[Request]) -> list[Obj]:
    """Returns the configuration for the drivers: that of the classes, and then the claim's, which wins."""
    classes = {name_of(request.device_class): request.device_class for request in requests}
    configs = [
        {"source": "FromClass", "requests": [r.name for r in requests if r.device_class is one], **config}
        for one in classes.values()
        for config in one["spec"].get("config") or ()
    ]
    own = dig(claim, "spec", "devices", "config") or ()
    used = (config for config in own if any(_names(config, request.name) for request in requests))
    return [*configs, *({"source": "FromClaim", **config} for config in used)]


def _node_term(slices: list[Obj], node: str) -> Obj:
    """Returns the NodeSelectorTerm for the nodes that reach all these slices. An empty one means all."""
    if any(spec.get("nodeName") for spec in slices):
        return {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node]}]}
    merged: Obj = {}
    for spec in slices:
        for term in dig(spec, "nodeSelector", "nodeSelectorTerms") or ():  # The API allows only one.
            for part, requirements in term.items():
                known = merged.setdefault(part, [])
                known += [one for one in requirements if one not in known]
    return merged
