"""Lists every small change that can be made to a cluster, whether or not it lets the pending pod fit."""

from collections.abc import Iterator
from random import Random
from typing import Any

from pytest_schedtest.cluster.agent import is_off
from pytest_schedtest.explore.builder import LABEL_VALUES
from pytest_schedtest.explore.cluster_model import (
    SHRINKING_TO,
    THROTTLES,
    ClusterModel,
    PlannedChange,
    Step,
    kind_and_name,
    patch_step,
    reference,
    strings_in,
)
from pytest_schedtest.explore.fit_storage import VOLUME_ZONE
from pytest_schedtest.explore.rules_devices import device_changes
from pytest_schedtest.explore.rules_storage import BOUND, csi_node, zones
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, labels_of, name_of
from pytest_schedtest.kube.pods import gates_of, node_of

CHANGE_KINDS = {
    "node-joins": "a node joins",
    "node-replaced": "a node is replaced by another of its name",
    "node-deleted": "a node is deleted",
    "node-relabelled": "a node's labels change",
    "node-taints-change": "a node's taints change",
    "node-relabelled-and-untainted": "a node's labels and taints change at once",
    "node-uncordoned": "a node is uncordoned",
    "node-grows": "a node grows",
    "pod-deleted": "another pod is deleted",
    "pod-replaced": "another pod is replaced by a plain pod of its name",
    "pod-finishes": "another pod finishes",
    "pod-terminates": "another pod begins to terminate",
    "pod-released": "a terminating pod goes",
    "pod-relabelled": "another pod's labels change",
    "pod-placed": "another pod is placed",
    "pod-shrinks": "another pod shrinks",
    "pod-begins-to-shrink": "another pod begins to shrink",
    "pod-finishes-shrinking": "that pod's resize is carried out",
    "nominee-deleted": "a nominated pod is deleted",
    "own-labels-change": "its own labels change",
    "own-toleration-added": "it gains a toleration",
    "own-request-lowered": "it asks for less",
    "own-gates-change": "its gates are removed",
    "own-name-reused": "it is replaced by a plain pod of its name",
    "namespace-relabelled": "a namespace's labels change",
    "claim-created": "its claim is created",
    "claim-bound": "its claim is bound",
    "volume-created": "its volume is created",
    "volume-relabelled": "its volume's labels change",
    "class-created": "its storage class is created",
    "class-changes": "its storage class changes",
    "capacity-created": "storage capacity is published",
    "capacity-raised": "storage capacity is raised",
    "driver-changes": "its driver stops tracking capacity",
    "attachment-deleted": "a volume attachment is deleted",
    "volume-limit-raised": "a node's volume limit is raised",
    "slice-created": "a slice of devices is published",
    "slice-changes": "a slice's devices change",
    "slice-deleted": "a slice of devices is deleted",
    "device-class-created": "its device class is created",
    "device-class-changes": "its device class changes",
    "device-claim-created": "its ResourceClaim is created",
    "device-claim-replaced": "its ResourceClaim is replaced",
    "device-claim-deallocated": "another ResourceClaim is deallocated",
    "device-claim-deleted": "an allocated ResourceClaim is deleted",
    "throttle-raised": "a throttle's limit is raised",
    "throttle-deleted": "a throttle is deleted",
}
"""Maps each kind of change to the words that a scenario's title uses for it."""

_NODE_LABELS = ("disk", "zone", VOLUME_ZONE)
_KIND_BY_CREATED_OBJECT = {
    "PersistentVolumeClaim": "claim-created",
    "PersistentVolume": "volume-created",
    "StorageClass": "class-created",
    "CSIStorageCapacity": "capacity-created",
    "ResourceSlice": "slice-created",
    "DeviceClass": "device-class-created",
    "ResourceClaim": "device-claim-created",
}
_DEFAULT_TOLERATIONS = [
    {"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
    for key in ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
]
"""The tolerations that the API server adds to every pod. A patch must keep them, or it is refused."""


def changes_to(
    cluster: ClusterModel, missing: list[Obj], random: Random, *, resizes: bool = False
) -> Iterator[PlannedChange]:
    mentioned = strings_in([obj for (kind, _), obj in cluster.objects.items() if kind != "Node"])
    keys = [key for key in (*_NODE_LABELS, "app", "team") if key in mentioned]
    yield from _node_changes(cluster, [key for key in keys if key in _NODE_LABELS], random)
    yield from _pod_changes(cluster, labelled="app" in keys)
    yield from _pending_pod_changes(cluster, labelled="app" in keys)
    for namespace in cluster.all("Namespace") if "team" in keys else ():
        yield from _relabellings("namespace-relabelled", namespace, "team")
    for manifest in missing:
        if kind_and_name(manifest) not in cluster.objects:
            yield PlannedChange(_KIND_BY_CREATED_OBJECT[kind_and_name(manifest)[0]], [{"create": manifest}])
    for obj in cluster.objects.values():
        yield from _storage_and_throttle_changes(cluster, obj)
    yield from device_changes(cluster)
    yield from _resizes(cluster) if resizes else ()


def _resizes(cluster: ClusterModel) -> Iterator[PlannedChange]:
    for pod in (pod for pod in cluster.bound_pods if not is_off(pod) and not is_terminating(pod)):
        if SHRINKING_TO in pod:
            yield PlannedChange("pod-finishes-shrinking", [{"resize": reference(pod)}])
            continue
        for name, amount in (dig(pod["spec"]["containers"][0], "resources", "requests") or {}).items():
            if name in ("cpu", "memory") and int(amount) > 1:
                smaller = reference(pod) | {name: 1}
                yield PlannedChange("pod-shrinks", [{"resize": smaller}], name)
                for stage in ("requested", "allocated"):
                    yield PlannedChange(
                        "pod-begins-to-shrink", [{"resize": smaller | {"until": stage}}], stage
                    )


def _delete(obj: Obj, **more: int) -> Step:
    return {"delete": {**reference(obj), **more}}


def _relabellings(kind: str, obj: Obj, key: str) -> Iterator[PlannedChange]:
    present = labels_of(obj).get(key)
    for value in (*LABEL_VALUES, None):
        if value != present:
            detail = "removed" if value is None else "changed" if present else "added"
            yield PlannedChange(kind, [patch_step(obj, metadata={"labels": {key: value}})], f"{key} {detail}")


def _node_changes(cluster: ClusterModel, keys: list[str], random: Random) -> Iterator[PlannedChange]:
    def joining(name: str, **more: Any) -> list[Step]:
        labels = {key: random.choice(LABEL_VALUES) for key in keys if random.random() < 0.85}
        node = {"node": name, "resources": {"sched.test/widget": 9}, **({"labels": labels} if labels else {})}
        limits = [csi_node(name, 1)] if cluster.all("CSINode") and not cluster.get("CSINode", name) else []
        return [{"create": body} for body in (*limits, node | more)]

    name = next(name for name in ("n1", "n2", "n3", "n4", "n5", "n6") if not cluster.get("Node", name))
    states: list[Obj] = [{}, {}, {"taints": ["busy=a:NoSchedule"]}, {"unschedulable": True}]
    for state in states:
        yield PlannedChange("node-joins", joining(name, **state), " ".join(state))
    for node in cluster.nodes:
        relabellings = [change for key in keys for change in _relabellings("node-relabelled", node, key)]
        yield from relabellings
        yield from _taint_changes(node)
        for change in relabellings if node["spec"].get("taints") else ():
            both = patch_step(node, **change.steps[0]["patch"]["merge"], spec={"taints": None})
            yield PlannedChange("node-relabelled-and-untainted", [both])
        if node["spec"].get("unschedulable"):
            yield PlannedChange("node-uncordoned", [patch_step(node, spec={"unschedulable": None})])
        for resource in ("cpu", "memory", "ephemeral-storage", "sched.test/widget", "pods"):
            if (amount := node["status"]["allocatable"].get(resource, "0")) in ("0", "1", "2"):
                more = {resource: str(int(amount) + 2)}
                growth = patch_step(node, status={"capacity": more, "allocatable": more})
                yield PlannedChange("node-grows", [growth], resource)
        # The documentation does not say whether the pods of a deleted node still count.
        if not any(node_of(pod) == name_of(node) for pod in cluster.all("Pod")):
            yield PlannedChange("node-deleted", [_delete(node)])
            yield PlannedChange("node-replaced", [_delete(node), *joining(name_of(node))])


def _taint_changes(node: Obj) -> Iterator[PlannedChange]:
    taints = node["spec"].get("taints") or []
    variants = {"added": [{"key": "busy", "effect": "NoSchedule"}]} if not taints else {}
    for index, taint in enumerate(taints):
        others = taints[:index] + taints[index + 1 :]
        variants[f"{index} of {len(taints)} removed"] = others
        variants[f"{index} softened"] = [*others, taint | {"effect": "PreferNoSchedule"}]
        variants[f"{index} changed"] = [*others, taint | {"value": "a"}]
    for detail, left in variants.items():
        yield PlannedChange("node-taints-change", [patch_step(node, spec={"taints": left or None})], detail)


def _pod_changes(cluster: ClusterModel, *, labelled: bool) -> Iterator[PlannedChange]:
    for pod in cluster.bound_pods if cluster.nodes else ():
        if dig(pod, "metadata", "finalizers") and is_terminating(pod):
            yield PlannedChange("pod-released", [patch_step(pod, metadata={"finalizers": None})])
        elif dig(pod, "metadata", "finalizers"):
            yield PlannedChange("pod-terminates", [_delete(pod, grace=0)])
        else:
            yield PlannedChange("pod-deleted", [_delete(pod, grace=0)])
            successor = {**reference(pod), "nodeName": name_of(cluster.nodes[-1])}
            yield PlannedChange("pod-replaced", [_delete(pod, grace=0), {"create": successor}])
        if is_off(pod) and not is_terminating(pod):
            yield PlannedChange("pod-terminates", [_delete(pod, grace=600)])
        yield PlannedChange("pod-finishes", [patch_step(pod, status={"phase": "Succeeded"})])
        yield from _relabellings("pod-relabelled", pod, "app") if labelled else ()
    if nominee := cluster.nominee:
        yield PlannedChange("nominee-deleted", [_delete(nominee)])
    for node in cluster.nodes if labelled and not cluster.get("Pod", "newcomer") else ():
        for namespace in ({}, *({"namespace": name_of(one)} for one in cluster.all("Namespace"))):
            pod = {"pod": "newcomer", "nodeName": name_of(node), "labels": {"app": "a", "tier": "a"}}
            yield PlannedChange("pod-placed", [{"create": pod | namespace}])


def _pending_pod_changes(cluster: ClusterModel, *, labelled: bool) -> Iterator[PlannedChange]:
    pod = cluster.pending_pod
    yield from _relabellings("own-labels-change", pod, "app") if labelled else ()
    for key in sorted({taint["key"] for node in cluster.nodes for taint in node["spec"].get("taints") or ()}):
        present = pod["spec"].get("tolerations", [])
        defaults = [one for one in _DEFAULT_TOLERATIONS if one not in present]
        tolerations = [*present, *defaults, {"key": key, "operator": "Exists"}]
        yield PlannedChange("own-toleration-added", [patch_step(pod, spec={"tolerations": tolerations})])
    (container,) = pod["spec"]["containers"]
    if dig(container, "resources", "requests") in ({"cpu": "2"}, {"memory": "2"}):
        less = {"requests": dict.fromkeys(container["resources"]["requests"], "1")}
        resize = patch_step(pod, spec={"containers": [container | {"resources": less}]})
        yield PlannedChange("own-request-lowered", [{"patch": resize["patch"] | {"subresource": "resize"}}])
    for count in range(len(gates_of(pod))):
        left = pod["spec"]["schedulingGates"][:count] or None
        yield PlannedChange("own-gates-change", [patch_step(pod, spec={"schedulingGates": left})])
    yield PlannedChange("own-name-reused", [_delete(pod), {"create": reference(pod)}])


def _storage_and_throttle_changes(cluster: ClusterModel, obj: Obj) -> Iterator[PlannedChange]:
    kind, name = kind_and_name(obj)
    is_unbound_claim = kind == "PersistentVolumeClaim" and not obj["spec"].get("volumeName")
    if is_unbound_claim and cluster.get("PersistentVolume", name):
        binding = patch_step(obj, metadata={"annotations": BOUND}, spec={"volumeName": name})
        yield PlannedChange("claim-bound", [binding])
    elif kind == "PersistentVolume" and labels_of(obj):
        yield from _relabellings("volume-relabelled", obj, VOLUME_ZONE)
    elif kind == "StorageClass":
        for topologies in (zones("b"), None):
            yield PlannedChange("class-changes", [patch_step(obj, allowedTopologies=topologies)])
    elif kind == "CSIStorageCapacity":
        yield PlannedChange("capacity-raised", [patch_step(obj, capacity="9Gi")])
    elif kind == "CSIDriver":
        yield PlannedChange("driver-changes", [patch_step(obj, spec={"storageCapacity": False})])
    elif kind == "VolumeAttachment":
        yield PlannedChange("attachment-deleted", [_delete(obj)])
    elif kind == "CSINode":
        yield PlannedChange("volume-limit-raised", [_delete(obj), {"create": csi_node(name, 2)}])
    elif kind in THROTTLES:
        higher = {"threshold": {"resourceCounts": {"pod": 9}}}
        yield PlannedChange("throttle-raised", [patch_step(obj, spec=higher)])
        yield PlannedChange("throttle-deleted", [_delete(obj)])
