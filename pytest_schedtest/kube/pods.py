"""Reads a pod's state, and computes the resources that it takes from a node."""

from collections.abc import Callable, Mapping

from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.kube.quantity import milli

Amounts = dict[str, int]
"""The amount of each resource, in thousandths of its unit."""


def node_of(pod: Obj) -> str:
    return str(pod["spec"].get("nodeName", ""))


def gates_of(pod: Obj) -> list[str]:
    return [gate["name"] for gate in pod["spec"].get("schedulingGates") or ()]


def is_finished(pod: Obj) -> bool:
    return dig(pod, "status", "phase") in ("Succeeded", "Failed")


def is_sidecar(init_container: Obj) -> bool:
    return init_container.get("restartPolicy") == "Always"


def container_statuses(pod: Obj) -> dict[str, Obj]:
    """Returns the statuses of a pod's containers and init containers, by name."""
    fields = ("containerStatuses", "initContainerStatuses")
    return {entry["name"]: entry for field in fields for entry in dig(pod, "status", field) or ()}


def is_pod_level_resource(name: str) -> bool:
    """Returns whether a pod as a whole may request the resource, in `spec.resources`."""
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


def is_resize_infeasible(pod: Obj) -> bool:
    """Returns whether the kubelet has refused a resize for good. Before 1.33, `status.resize` says so."""
    for condition in dig(pod, "status", "conditions") or ():
        if condition["type"] == "PodResizePending":
            return bool(condition.get("reason") == "Infeasible")
    return bool(dig(pod, "status", "resize") == "Infeasible")


def effective_requests(pod: Obj) -> Amounts:
    """Returns a pod's requests as `PodRequests` in k8s.io/component-helpers does from 1.33 to 1.36.

    During an in-place resize a container has three sizes: the one in its spec, the one that the kubelet has
    allocated, and the one that it runs with. It holds the largest. An infeasible spec does not count.
    """
    infeasible = is_resize_infeasible(pod)

    def largest(spec: Obj, status: Obj) -> Amounts:
        allocated, actual = status.get("allocatedResources"), status.get("resources")
        if allocated is None and actual is None:
            return _requests(spec)
        held = {} if infeasible else _requests(spec)
        raise_to(held, amounts(allocated))
        raise_to(held, _requests(status))
        return held

    return _total(pod, largest)


def requests_of(pod: Obj) -> Amounts:
    """Returns what a pod takes from its node: its non-zero effective requests, and one pod slot."""
    return _on_node(effective_requests(pod))


def least_requests_of(pod: Obj) -> Amounts:
    """Returns the smallest requests that any Kubernetes release counts for a pod that may be mid-resize.

    Up to 1.31 Kubernetes does not read the size that a container runs with, and 1.32 does not read the
    allocated size. After 1.36 it adds up each of the three sizes over the pod before it takes the largest.
    """
    allocated = _total(pod, lambda spec, status: amounts(status.get("allocatedResources")) or _requests(spec))
    actual = _total(pod, lambda spec, status: _requests(status) or _requests(spec))
    least = _minimum(allocated, actual)
    if not is_resize_infeasible(pod):
        raise_to(least, _total(pod, lambda spec, _: _requests(spec)))
    return _on_node(_minimum(effective_requests(pod), least))


def _total(pod: Obj, size: Callable[[Obj, Obj], Amounts]) -> Amounts:
    """Returns the most that a pod needs at any moment of its life, including its overhead.

    `size` is given the spec and the status of a container, or of a pod that has pod-level requests. Init
    containers run one at a time, each beside the sidecars that started before it.
    """
    spec, status = pod["spec"], pod.get("status") or {}
    statuses = container_statuses(pod)
    running: Amounts = {}
    peak: Amounts = {}
    for container in spec.get("initContainers") or ():
        if is_sidecar(container):
            add_to(running, size(container, statuses.get(container.get("name"), {})))
        else:
            during_init = _requests(container)
            add_to(during_init, running)
            raise_to(peak, during_init)
    for container in spec["containers"]:
        add_to(running, size(container, statuses.get(container.get("name"), {})))
    raise_to(peak, running)
    if pod_level := dig(spec, "resources", "requests"):
        for name, amount in size(spec, status).items():
            if name in pod_level and is_pod_level_resource(name):
                peak[name] = amount
    add_to(peak, amounts(spec.get("overhead")))
    return peak


def _minimum(first: Amounts, second: Amounts) -> Amounts:
    return {name: min(amount, second.get(name, 0)) for name, amount in first.items()}


def _requests(owner: Obj) -> Amounts:
    return amounts(dig(owner, "resources", "requests"))


def _on_node(requests: Amounts) -> Amounts:
    return {name: amount for name, amount in requests.items() if amount} | {"pods": 1000}
