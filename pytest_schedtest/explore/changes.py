"""Every small change that can be made to a world, whether or not it helps."""

import json
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

from pytest_schedtest.cluster.agent import is_off
from pytest_schedtest.explore.draft import VALUES, WAITING
from pytest_schedtest.explore.fit import NOMINEE, THROTTLES
from pytest_schedtest.explore.fit_storage import VOLUME_ZONE
from pytest_schedtest.explore.rules_storage import BOUND, csi_node, zones
from pytest_schedtest.explore.world import Step, World, identity, reference
from pytest_schedtest.kube.objects import Obj, dig, is_terminating, labels_of, name_of
from pytest_schedtest.kube.pods import gates_of, node_of

KINDS = {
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
    "throttle-raised": "a throttle's limit is raised",
    "throttle-deleted": "a throttle is deleted",
}
"""Each with its words for a title."""

_NODE_LABELS = ("disk", "zone", VOLUME_ZONE)
_CREATED = {
    "PersistentVolumeClaim": "claim-created",
    "PersistentVolume": "volume-created",
    "StorageClass": "class-created",
    "CSIStorageCapacity": "capacity-created",
}


class Change(NamedTuple):
    """`detail` tells changes of one kind apart."""

    kind: str
    steps: list[Step]
    detail: str = ""


def changes_to(world: World, withheld: list[Obj], random: Random) -> Iterator[Change]:
    mentioned = json.dumps([obj for (kind, _), obj in world.objects.items() if kind != "Node"])
    keys = [key for key in (*_NODE_LABELS, "app", "team") if f'"{key}"' in mentioned]
    yield from _node_changes(world, [key for key in keys if key in _NODE_LABELS], random)
    yield from _pod_changes(world, labelled="app" in keys)
    yield from _own_changes(world, labelled="app" in keys)
    for namespace in world.all("Namespace") if "team" in keys else ():
        yield from _relabellings("namespace-relabelled", namespace, "team")
    for manifest in withheld:
        if identity(manifest) not in world.objects:
            yield Change(_CREATED[manifest["kind"]], [{"create": manifest}])
    for obj in world.objects.values():
        yield from _other_changes(world, obj)


def _patch(obj: Obj, **merge: Any) -> Step:
    return {"patch": {**reference(obj), "merge": merge}}


def _delete(obj: Obj, **more: int) -> Step:
    return {"delete": {**reference(obj), **more}}


def _relabellings(kind: str, obj: Obj, key: str) -> Iterator[Change]:
    present = labels_of(obj).get(key)
    for value in (*VALUES, None):
        if value != present:
            detail = "removed" if value is None else "changed" if present else "added"
            yield Change(kind, [_patch(obj, metadata={"labels": {key: value}})], f"{key} {detail}")


def _node_changes(world: World, keys: list[str], random: Random) -> Iterator[Change]:
    def joining(name: str, **more: Any) -> list[Step]:
        labels = {key: random.choice(VALUES) for key in keys if random.random() < 0.85}
        node = {
            "node": name,
            "resources": {"sched.test/widget": 9},
            **({"labels": labels} if labels else {}),
            **more,
        }
        limits = [csi_node(name, 1)] if world.all("CSINode") and not world.get("CSINode", name) else []
        return [{"create": thing} for thing in (*limits, node)]

    name = next(name for name in ("n1", "n2", "n3", "n4", "n5", "n6") if not world.get("Node", name))
    states: list[Obj] = [{}, {}, {"taints": ["busy=a:NoSchedule"]}, {"unschedulable": True}]
    for state in states:
        yield Change("node-joins", joining(name, **state), " ".join(state))
    for node in world.nodes:
        relabellings = [change for key in keys for change in _relabellings("node-relabelled", node, key)]
        yield from relabellings
        yield from _taint_changes(node)
        for change in relabellings if node["spec"].get("taints") else ():
            both = _patch(node, **change.steps[0]["patch"]["merge"], spec={"taints": None})
            yield Change("node-relabelled-and-untainted", [both])
        if node["spec"].get("unschedulable"):
            yield Change("node-uncordoned", [_patch(node, spec={"unschedulable": None})])
        for resource in ("cpu", "memory", "ephemeral-storage", "sched.test/widget", "pods"):
            if (amount := node["status"]["allocatable"].get(resource, "0")) in ("0", "1", "2"):
                more = {resource: str(int(amount) + 2)}
                yield Change(
                    "node-grows", [_patch(node, status={"capacity": more, "allocatable": more})], resource
                )
        # What a deleted node's pods still count for is left open.
        if not any(node_of(pod) == name_of(node) for pod in world.all("Pod")):
            yield Change("node-deleted", [_delete(node)])
            yield Change("node-replaced", [_delete(node), *joining(name_of(node))])


def _taint_changes(node: Obj) -> Iterator[Change]:
    taints = node["spec"].get("taints") or []
    variants = {"added": [{"key": "busy", "effect": "NoSchedule"}]} if not taints else {}
    for index, taint in enumerate(taints):
        others = taints[:index] + taints[index + 1 :]
        variants[f"{index} of {len(taints)} removed"] = others
        variants[f"{index} softened"] = [*others, taint | {"effect": "PreferNoSchedule"}]
        variants[f"{index} changed"] = [*others, taint | {"value": "a"}]
    for detail, left in variants.items():
        yield Change("node-taints-change", [_patch(node, spec={"taints": left or None})], detail)


def _pod_changes(world: World, *, labelled: bool) -> Iterator[Change]:
    for pod in world.placed if world.nodes else ():
        if dig(pod, "metadata", "finalizers") and is_terminating(pod):
            yield Change("pod-released", [_patch(pod, metadata={"finalizers": None})])
        elif dig(pod, "metadata", "finalizers"):
            yield Change("pod-terminates", [_delete(pod, grace=0)])
        else:
            yield Change("pod-deleted", [_delete(pod, grace=0)])
            successor = {**reference(pod), "nodeName": name_of(world.nodes[-1])}
            yield Change("pod-replaced", [_delete(pod, grace=0), {"create": successor}])
        if is_off(pod) and not is_terminating(pod):
            yield Change("pod-terminates", [_delete(pod, grace=600)])
        yield Change("pod-finishes", [_patch(pod, status={"phase": "Succeeded"})])
        yield from _relabellings("pod-relabelled", pod, "app") if labelled else ()
    if nominee := world.get("Pod", NOMINEE):
        yield Change("nominee-deleted", [_delete(nominee)])
    for node in world.nodes if labelled and not world.get("Pod", "newcomer") else ():
        for home in ({}, *({"namespace": name_of(one)} for one in world.all("Namespace"))):
            pod = {"pod": "newcomer", "nodeName": name_of(node), "labels": {"app": "a", "tier": "a"}, **home}
            yield Change("pod-placed", [{"create": pod}])


def _own_changes(world: World, *, labelled: bool) -> Iterator[Change]:
    pod = world.get("Pod", WAITING[0])
    yield from _relabellings("own-labels-change", pod, "app") if labelled else ()
    for key in sorted({taint["key"] for node in world.nodes for taint in node["spec"].get("taints") or ()}):
        # The API server adds these two, and lets none be removed.
        defaults = [
            {
                "key": f"node.kubernetes.io/{state}",
                "operator": "Exists",
                "effect": "NoExecute",
                "tolerationSeconds": 300,
            }
            for state in ("not-ready", "unreachable")
        ]
        present = pod["spec"].get("tolerations", [])
        tolerations = [
            *present,
            *(one for one in defaults if one not in present),
            {"key": key, "operator": "Exists"},
        ]
        yield Change("own-toleration-added", [_patch(pod, spec={"tolerations": tolerations})])
    (container,) = pod["spec"]["containers"]
    if dig(container, "resources", "requests") in ({"cpu": "2"}, {"memory": "2"}):
        less = {"requests": dict.fromkeys(container["resources"]["requests"], "1")}
        resize = _patch(pod, spec={"containers": [container | {"resources": less}]})
        yield Change("own-request-lowered", [{"patch": resize["patch"] | {"subresource": "resize"}}])
    for count in range(len(gates_of(pod))):
        yield Change(
            "own-gates-change",
            [_patch(pod, spec={"schedulingGates": pod["spec"]["schedulingGates"][:count] or None})],
        )
    yield Change("own-name-reused", [_delete(pod), {"create": reference(pod)}])


def _other_changes(world: World, obj: Obj) -> Iterator[Change]:
    kind, name = identity(obj)
    if (
        kind == "PersistentVolumeClaim"
        and not obj["spec"].get("volumeName")
        and world.get("PersistentVolume", name)
    ):
        yield Change("claim-bound", [_patch(obj, metadata={"annotations": BOUND}, spec={"volumeName": name})])
    elif kind == "PersistentVolume" and labels_of(obj):
        yield from _relabellings("volume-relabelled", obj, VOLUME_ZONE)
    elif kind == "StorageClass":
        yield from (Change("class-changes", [_patch(obj, allowedTopologies=to)]) for to in (zones("b"), None))
    elif kind == "CSIStorageCapacity":
        yield Change("capacity-raised", [_patch(obj, capacity="9Gi")])
    elif kind == "CSIDriver":
        yield Change("driver-changes", [_patch(obj, spec={"storageCapacity": False})])
    elif kind == "VolumeAttachment":
        yield Change("attachment-deleted", [_delete(obj)])
    elif kind == "CSINode":
        yield Change("volume-limit-raised", [_delete(obj), {"create": csi_node(name, 2)}])
    elif kind in THROTTLES:
        yield Change("throttle-raised", [_patch(obj, spec={"threshold": {"resourceCounts": {"pod": 9}}})])
        yield Change("throttle-deleted", [_delete(obj)])
