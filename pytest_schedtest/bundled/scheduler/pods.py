"""A pod, with cached values that plugins often read."""

from copy import copy
from functools import cached_property
from typing import Any, NamedTuple, TypeGuard

from pytest_schedtest.bundled.unsupported import unsupported_fields
from pytest_schedtest.kube.devices import claim_names
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, key_of, labels_of, uid_of
from pytest_schedtest.kube.pods import Amounts, is_sidecar, node_of, requests_of

ANY_ADDRESS = "0.0.0.0"  # noqa: S104 - nothing listens on it here

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
_DEVICE_FIELDS = (
    "spec.resourceClaims",
    "spec.containers[].resources.claims",
    "spec.initContainers[].resources.claims",
)
"""The fields that the scheduler understands, and the descheduler does not."""
_ASSUMED_REQUESTS = {"cpu": 100, "memory": 200 * 1024 * 1024 * 1000}


class HostPort(NamedTuple):
    """A port that a pod opens on its node."""

    protocol: str
    number: int
    address: str

    def clashes(self, other: "HostPort") -> bool:
        addresses = (self.address, other.address)
        return self[:2] == other[:2] and (self.address == other.address or ANY_ADDRESS in addresses)


class Pod:
    """One version of a pod. `node` is where it is bound, reserved or nominated, or else empty."""

    def __init__(self, obj: Obj) -> None:
        self.obj = obj
        self.spec: Obj = obj["spec"]
        self.uid = uid_of(obj)
        self.key = key_of(obj)
        self.namespace, self.name = self.key
        self.labels = labels_of(obj)
        self.priority: int = self.spec.get("priority", 0)
        self.terminating = is_terminating(obj)
        self.node = node_of(obj)

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    def on(self, node: str) -> "Pod":
        placed = copy(self)
        placed.node = node
        return placed

    @cached_property
    def requests(self) -> Amounts:
        """The pod's requests in thousandths, including one pod slot."""
        return requests_of(self.obj)

    @cached_property
    def scored_requests(self) -> Amounts:
        """The requests with default CPU and memory, so that scoring also spreads pods that request none."""
        return _ASSUMED_REQUESTS | self.requests

    @cached_property
    def host_ports(self) -> tuple[HostPort, ...]:
        """The host ports of the pod's containers and sidecars."""
        containers = [*filter(is_sidecar, self.spec.get("initContainers") or ()), *self.spec["containers"]]
        return tuple(
            HostPort(port.get("protocol", "TCP"), port["hostPort"], port.get("hostIP") or ANY_ADDRESS)
            for container in containers
            for port in container.get("ports") or ()
            if port.get("hostPort")
        )

    @cached_property
    def claims(self) -> tuple[str, ...]:
        """The names of the pod's PersistentVolumeClaims, including those of its ephemeral volumes."""
        names = (
            f"{self.name}-{volume['name']}"
            if "ephemeral" in volume
            else dig(volume, "persistentVolumeClaim", "claimName")
            for volume in self.spec.get("volumes") or ()
        )
        return tuple(dict.fromkeys(filter(None, names)))

    @cached_property
    def resource_claims(self) -> tuple[str | None, ...]:
        """The names of the pod's ResourceClaims, with None for any that is still to be generated."""
        return tuple(dict.fromkeys(claim_names(self.obj)))

    @cached_property
    def unsupported(self) -> list[str]:
        """The fields that may affect the pod's placement and that this scheduler does not understand."""
        return [path for path in unsupported_fields(self.obj) if path not in _DEVICE_FIELDS]

    @property
    def tolerations(self) -> list[Obj]:
        return self.spec.get("tolerations") or []

    def required(self, affinity: str) -> Any:
        """Returns the required part of `nodeAffinity`, `podAffinity` or `podAntiAffinity`, or None."""
        return dig(self.spec, "affinity", affinity, _REQUIRED)

    def preferred(self, affinity: str) -> list[Obj]:
        return dig(self.spec, "affinity", affinity, _PREFERRED) or []


def has_left_node(old: Pod | None, new: Pod | None) -> TypeGuard[Pod]:
    return old is not None and (new is None or new.node != old.node)


def frees_resources(old: Pod | None, new: Pod | None) -> bool:
    """Returns whether a placed pod has left its node or changed its requests."""
    return old is not None and (new is None or new.node != old.node or new.requests != old.requests)
