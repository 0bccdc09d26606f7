"""The shorthands with which `create` makes a node, a pod, a namespace or the objects in a file."""

import re
import uuid
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from pytest_schedtest.files.scalars import ObjectName, OneOrMore, Quantity, Text
from pytest_schedtest.files.validation import Model
from pytest_schedtest.harness.model.device_shorthands import Claims, Devices
from pytest_schedtest.harness.model.templates import IMAGE
from pytest_schedtest.kube.objects import Obj, merge_patch, timestamp

SYSTEM_CLASSES = {2_000_000_000: "system-cluster-critical", 2_000_001_000: "system-node-critical"}

_HIGHEST_PRIORITY = 1_000_000_000
_DEFAULT_CAPACITY = {"cpu": "64", "memory": "256Gi", "ephemeral-storage": "1Ti", "pods": "1000"}
_PRESSURES = ("MemoryPressure", "DiskPressure", "PIDPressure")
_OWNER_VERSIONS = {"Job": "batch/v1", "Node": "v1", "ReplicationController": "v1"}


class Taint(Model):
    """A taint, which may also be written `key=value:Effect`."""

    key: Text
    value: Text = ""
    effect: Literal["NoSchedule", "PreferNoSchedule", "NoExecute"] = "NoSchedule"
    time_added: Text = ""


def _taint(value: Any) -> Any:
    found = re.fullmatch(r"([^=:]*)(?:=([^:]*))?(?::(.*))?", value) if isinstance(value, str) else None
    return dict(zip(("key", "value", "effect"), found.groups(), strict=True)) if found else value


class Owner(Model):
    """The owner of a pod, which may also be written `Kind/name`, `Kind`, or as the name of a ReplicaSet."""

    kind: Text = "ReplicaSet"
    name: Text = "owner"
    api_version: Text = ""
    uid: Text = ""

    def reference(self, namespace: str, uid: str | None) -> Obj:
        """Returns an ownerReference. If no UID is known, it derives one from the owner's name."""
        invented = uuid.uuid5(uuid.NAMESPACE_URL, f"{namespace}/{self.kind}/{self.name}")
        return {
            "apiVersion": self.api_version or _OWNER_VERSIONS.get(self.kind, "apps/v1"),
            "kind": self.kind,
            "name": self.name,
            "uid": self.uid or uid or str(invented),
            "controller": True,
        }


def _owner(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    kind, slash, name = value.partition("/")
    return {"kind": kind, "name": name} if slash else {"kind" if kind[:1].isupper() else "name": kind}


def _priority(value: Any) -> Any:
    if isinstance(value, int) and not -(2**31) < value <= _HIGHEST_PRIORITY and value not in SYSTEM_CLASSES:
        raise ValueError(
            f"{value} is out of range; use at most {_HIGHEST_PRIORITY}, or a system class's value"
        )
    return value


def _gate(value: Any) -> Any:
    return value["name"] if isinstance(value, dict) and list(value) == ["name"] else value


class _WithResources(Model):
    cpu: Quantity | None = None
    """The CPU that a pod requests, or that a node has allocatable."""
    memory: Quantity | None = None
    resources: dict[str, Quantity] = Field(default_factory=dict)
    """Other requests or allocatables, by name."""
    labels: dict[str, Text] = Field(default_factory=dict)
    annotations: dict[str, Text] = Field(default_factory=dict)
    merge: dict[str, Any] = Field(default_factory=dict)
    """A merge patch over the whole object."""

    def amounts(self) -> dict[str, str]:
        named = {name: getattr(self, name, None) for name in ("cpu", "memory", "pods")}
        return {**{name: amount for name, amount in named.items() if amount is not None}, **self.resources}


class NodeForm(_WithResources):
    """The shorthand for a node. By default the node is Ready and has ample capacity."""

    name: ObjectName = Field(alias="node")
    pods: Quantity | None = None
    """How many pods the node has room for."""
    taints: OneOrMore[Annotated[Taint, BeforeValidator(_taint)]] = Field(default_factory=list)
    """The node's taints, as mappings or as texts like key=value:Effect."""
    unschedulable: bool = False
    """Whether the node is cordoned."""
    devices: Devices = Field(default_factory=list)
    """A number of devices, or a list of them. They are published in a slice with the node's name."""

    def manifest(self, template: Obj) -> Obj:
        now = timestamp()
        times = {"lastHeartbeatTime": now, "lastTransitionTime": now}
        conditions = [
            {"type": kind, "status": str(kind == "Ready"), **times} for kind in ("Ready", *_PRESSURES)
        ]
        defaults = {
            "metadata": {"labels": {"kubernetes.io/hostname": self.name[:63].rstrip(".-")}},
            "status": {
                "capacity": _DEFAULT_CAPACITY,
                "allocatable": _DEFAULT_CAPACITY,
                "conditions": conditions,
            },
        }
        base = merge_patch(defaults, template)
        taints = [{k: v for k, v in taint.model_dump(by_alias=True).items() if v} for taint in self.taints]
        own = {
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": self.name, "labels": self.labels, "annotations": self.annotations},
            "spec": {"taints": taints + base.get("spec", {}).get("taints", [])},
            "status": {"capacity": self.amounts(), "allocatable": self.amounts()},
        }
        node: Obj = merge_patch(base, own)
        return merge_patch(node, {"spec": {"unschedulable": True}}) if self.unschedulable else node


class PodForm(_WithResources):
    """The shorthand for a pod. Its resource requests go to its first container."""

    name: ObjectName = Field(alias="pod")
    namespace: Text | None = None
    gates: OneOrMore[Annotated[Text, BeforeValidator(_gate)]] = Field(default_factory=list)
    """The pod's scheduling gates."""
    priority: Annotated[int | None, BeforeValidator(_priority)] = None
    """The pod's priority, as a number. A PriorityClass with that value is created."""
    node_name: Text = ""
    """The node that the pod is created on, without being scheduled."""
    owner: Annotated[Owner | None, BeforeValidator(_owner)] = None
    """The pod's controlling owner, written Kind/name."""
    hold: bool = False
    """Whether the scheduler must hold the pod, after reserving a node, until a `permit` step."""
    claims: Claims = Field(default_factory=list)
    """The pod's ResourceClaims: each a number of devices, a claim to make, or the name of a claim."""
    spec: dict[str, Any] = Field(default_factory=dict)
    """Fields to merge into the pod's spec."""

    def manifest(self) -> Obj:
        own = {"nodeName": self.node_name, "schedulingGates": [{"name": gate} for gate in self.gates]}
        spec = {"automountServiceAccountToken": False, **{k: v for k, v in own.items() if v}, **self.spec}
        metadata = {"name": self.name, "labels": self.labels, "annotations": self.annotations}
        return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}

    def with_containers(self, pod: Obj) -> Obj:
        """Returns the pod with its requests, and a name and an image for each container that lacks one."""
        spec = dict(pod["spec"])
        requests = self.amounts()
        limits = {
            name: amount for name, amount in requests.items() if "/" in name or name.startswith("hugepages-")
        }
        spec["containers"] = spec.get("containers") or [{}]
        for key, stem in (("containers", "main"), ("initContainers", "init")):
            if isinstance(spec.get(key), list):
                defaults = (
                    {"name": f"{stem}-{n}" if n else stem, "image": IMAGE} for n in range(len(spec[key]))
                )
                spec[key] = list(map(merge_patch, defaults, spec[key]))
        if requests and isinstance(spec["containers"], list):
            sized = {"resources": {"requests": requests, "limits": limits}}
            spec["containers"][0] = merge_patch(spec["containers"][0], sized)
        return {**pod, "spec": spec}


class NamespaceForm(Model):
    """The shorthand for an extra namespace, which the scenario refers to by an alias."""

    name: Annotated[ObjectName, Field(max_length=32, pattern=r"^[^.]*$")] = Field(alias="namespace")
    labels: dict[str, Text] = Field(default_factory=dict)
    annotations: dict[str, Text] = Field(default_factory=dict)

    def manifest(self, name: str) -> Obj:
        metadata = {"name": name, "labels": self.labels, "annotations": self.annotations}
        return {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata}


class FileForm(Model):
    """The shorthand that applies the manifests in a file or a folder."""

    file: Text
    """A file or a folder of manifests, relative to this file."""
    namespace: Text | None = None
