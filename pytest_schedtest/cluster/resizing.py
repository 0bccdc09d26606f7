"""Works out what a kubelet writes next while it resizes a running pod in place."""

from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Literal

from pytest_schedtest.kube.objects import Obj, condition_of, dig, timestamp
from pytest_schedtest.kube.pods import (
    Amounts,
    add_to,
    allocatable_of,
    amounts,
    container_statuses,
    effective_requests,
    is_sidecar,
)

Stage = Literal["requested", "allocated", "done"]
"""How far a resize has come: the spec has changed, the kubelet has admitted it, or it is applied."""

_PENDING, _IN_PROGRESS = "PodResizePending", "PodResizeInProgress"


def next_status(pod: Obj, node: Obj, neighbours: Iterable[Obj], *, until: Stage) -> Obj | None:
    """Returns the pod's status after the next stage of its resize, or None if there is nothing to do now."""
    if until == "requested":
        return None
    changed = deepcopy(pod)
    parts = list(_parts(changed))
    if all(_requests(spec) == amounts(status.get("allocatedResources")) for spec, status in parts):
        _set_condition(changed, _PENDING, None)
        if until == "done":
            for spec, status in parts:
                status["resources"] = spec.get("resources") or {}
            _set_condition(changed, _IN_PROGRESS, None)
    elif obstacle := _obstacle(pod, node, neighbours):
        _set_condition(changed, _PENDING, {"reason": obstacle})
    else:
        for spec, status in parts:
            status["allocatedResources"] = dig(spec, "resources", "requests") or {}
        _set_condition(changed, _PENDING, None)
        _set_condition(changed, _IN_PROGRESS, {})
    return changed["status"] if changed != pod else None


def is_resizing(pod: Obj) -> bool:
    """Returns whether the pod's spec differs from what it runs with, or a resize still has a condition."""
    differs = any((spec.get("resources") or {}) != status["resources"] for spec, status in _parts(pod))
    return differs or bool(condition_of(pod, _PENDING) or condition_of(pod, _IN_PROGRESS))


def _parts(pod: Obj) -> Iterator[tuple[Obj, Obj]]:
    """Yields the spec and status of each running container, and of the pod, if the status has its sizes."""
    spec, statuses = pod["spec"], container_statuses(pod)
    running = (*spec["containers"], *filter(is_sidecar, spec.get("initContainers") or ()))
    pairs = [(spec, pod["status"]), *((one, statuses.get(one["name"], {})) for one in running)]
    return (pair for pair in pairs if "resources" in pair[1])


def _obstacle(pod: Obj, node: Obj, neighbours: Iterable[Obj]) -> str:
    """Returns `Infeasible` if the node could never hold the new size, and `Deferred` if it can't now."""
    room, wanted = allocatable_of(node), effective_requests({"spec": pod["spec"]})
    total = dict(wanted)
    for other in neighbours:
        add_to(total, _allocated(other))
    for reason, needed in (("Infeasible", wanted), ("Deferred", total)):
        if any(needed[name] > room.get(name, 0) for name in ("cpu", "memory") if wanted.get(name)):
            return reason
    return ""


def _allocated(pod: Obj) -> Amounts:
    """Returns what the kubelet has granted to a pod, which may differ from its spec and its real size."""
    granted = deepcopy(pod)
    for spec, status in _parts(granted):
        spec["resources"] = {"requests": status.get("allocatedResources")}
    return effective_requests({"spec": granted["spec"]})


def _requests(spec: Obj) -> Amounts:
    return amounts(dig(spec, "resources", "requests"))


def _set_condition(pod: Obj, kind: str, fields: Obj | None) -> None:
    """Adds or replaces a condition, or with None removes it."""
    present = condition_of(pod, kind)
    if fields is not None and present and fields.items() <= present.items():
        return
    conditions = [one for one in pod["status"].get("conditions") or () if one["type"] != kind]
    if fields is not None:
        conditions.append({"type": kind, "status": "True", "lastTransitionTime": timestamp(), **fields})
    pod["status"]["conditions"] = conditions
