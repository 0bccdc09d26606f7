"""A pod's state, and what it takes from a node."""

from collections.abc import Mapping

from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.kube.quantity import milli

Amounts = dict[str, int]
"""Thousandths of each resource."""


def node_of(pod: Obj) -> str:
    return str(pod["spec"].get("nodeName", ""))


def gates_of(pod: Obj) -> list[str]:
    return [gate["name"] for gate in pod["spec"].get("schedulingGates") or ()]


def is_finished(pod: Obj) -> bool:
    return dig(pod, "status", "phase") in ("Succeeded", "Failed")


def is_sidecar(init_container: Obj) -> bool:
    return init_container.get("restartPolicy") == "Always"


def is_pod_level_resource(name: str) -> bool:
    """Whether a pod may request the resource as a whole, in `spec.resources`."""
    return name in ("cpu", "memory") or name.startswith("hugepages-")


def amounts(quantities: Mapping[str, str] | None) -> Amounts:
    return {name: milli(value) for name, value in (quantities or {}).items()}


def allocatable_of(node: Obj) -> Amounts:
    return amounts(dig(node, "status", "allocatable"))


def add_to(total: Amounts, more: Amounts, sign: int = 1) -> None:
    for name, amount in more.items():
        total[name] = total.get(name, 0) + sign * amount


def raise_to(peak: Amounts, other: Amounts) -> None:
    for name, amount in other.items():
        peak[name] = max(peak.get(name, 0), amount)


def requests_of(pod: Obj) -> Amounts:
    """The most that a pod asks for at any moment of its life, with its overhead and its one pod slot.

    Init containers run one at a time, each beside the sidecars that started before it.
    """
    spec = pod["spec"]
    status = pod.get("status") or {}
    states = (*status.get("containerStatuses", ()), *status.get("initContainerStatuses", ()))
    granted = {state["name"]: state for state in states if "resources" in state}
    running: Amounts = {}
    peak: Amounts = {}
    for container in spec.get("initContainers") or ():
        own = _requests(container, granted if is_sidecar(container) else {})
        if is_sidecar(container):
            add_to(running, own)
        else:
            add_to(own, running)
            raise_to(peak, own)
    for container in spec["containers"]:
        add_to(running, _requests(container, granted))
    raise_to(peak, running)
    peak.update(amounts(dig(spec, "resources", "requests")))
    add_to(peak, amounts(spec.get("overhead")))
    return {name: amount for name, amount in peak.items() if amount} | {"pods": 1000}


def _requests(container: Obj, granted: Mapping[str, Obj]) -> Amounts:
    """A container that is being shrunk in place keeps what it has until its node has acted."""
    asked = amounts(dig(container, "resources", "requests"))
    if state := granted.get(container.get("name", "")):
        raise_to(asked, amounts(dig(state, "resources", "requests")))
    return asked
