"""The values that plugins and the scheduler pass to each other."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Final, NamedTuple

from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.kube.resources import NODES, Resource

MAX_SCORE = 100
OWN_POD = Resource("", "v1", "own-pod", "Pod", namespaced=True)
"""A pseudo-resource for a `Wake` on the refused pod itself. Spec and label changes always requeue it."""
FREED_DEVICES = Resource("", "v1", "freed-devices", "ResourceClaim", namespaced=True)
"""A pseudo-resource for a `Wake` on a claim that has given up devices, even ones that were only planned."""

State = dict[str, Any]
"""The data of one attempt, like kube-scheduler's CycleState. A plugin stores its data under its name."""


class Skip(Enum):
    """The type of SKIP, which `pre_filter` or `pre_score` returns if the plugin does not apply to a pod."""

    SKIP = "skip"


SKIP: Final = Skip.SKIP


@dataclass(slots=True)
class Refusal:
    """Says why a plugin refuses a pod. It is `resolvable` if removing pods from the node might help."""

    reason: str
    resolvable: bool = False
    plugin: str = ""


class Wait(NamedTuple):
    """Permit's answer to hold a pod until `Handle.allow` or `Handle.reject`, for at most `seconds`."""

    seconds: float


class Wake(NamedTuple):
    """Names a resource whose changes may requeue a pod that the plugin refused, like a QueueingHint.

    `hint(pod, old, new)` says whether one change may; `old` is None for an addition and `new` for a deletion.
    For `PODS` and `OWN_POD` they are `Pod`s, and otherwise API objects. `PODS` covers the bound, reserved and
    nominated pods. A hint that wrongly returns False loses a wake-up, so return True when in doubt.
    """

    resource: Resource
    hint: Callable[[Pod, Any, Any], bool] = lambda *_: True
    when: Callable[[Any, Any], bool] = lambda *_: True
    """Says whether a change can help any pod. If it can't, `hint` is not called for each refused pod."""


NODE_ADDED = Wake(NODES, lambda _pod, old, _new: old is None)
_NODE_FIELDS = (("metadata", "labels"), ("status", "allocatable"), ("status", "declaredFeatures"))


def spec_changed(old: Obj | None, new: Obj | None) -> bool:
    """Returns whether an object was added or deleted, or has a new spec."""
    return old is None or new is None or old.get("spec") != new.get("spec")


def node_changed(old: Obj | None, new: Obj | None) -> bool:
    """Returns whether a node's event may change which pods fit on it. A heartbeat does not."""
    return spec_changed(old, new) or any(dig(old, *path) != dig(new, *path) for path in _NODE_FIELDS)


@dataclass
class Diagnosis:
    """Says why a pod fits on no node."""

    nodes: dict[str, Refusal] = field(default_factory=dict)
    outright: Refusal | None = None
    """A refusal from PreFilter, before any node was tried."""
    plugins: set[str] = field(default_factory=set)
    """The plugins whose queueing hints may requeue the pod. PostFilter adds others that refuse it."""


class SchedulingError(Exception):
    """Raised to end a scheduling attempt for a temporary reason. The pod is retried after back-off."""
