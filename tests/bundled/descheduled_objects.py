"""Nodes and pods for the descheduler's tests, and what it decides about them."""

from pytest_schedtest.bundled.descheduler.config.loading import settings_of
from pytest_schedtest.bundled.descheduler.plan import EvictionPlan
from pytest_schedtest.bundled.descheduler.snapshot import ClusterObjects, ClusterSnapshot
from pytest_schedtest.bundled.descheduler.strategies import proposals
from pytest_schedtest.kube.objects import merge_patch

READY = {"conditions": [{"type": "Ready", "status": "True"}]}
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"


def node(name, *, cpu=10, labels=None, **spec):
    room = {"cpu": str(cpu), "memory": "10Gi", "pods": "110"}
    metadata = {"name": name, "labels": {"host": name, **(labels or {})}}
    return {"metadata": metadata, "spec": spec, "status": {"allocatable": room, **READY}}


def pod(name, on, *, cpu=1, owner="web", merge=None, **spec):
    """Its owner's UID and its `app` label are the owner's name."""
    reference = {
        "apiVersion": "apps/v1",
        "kind": "ReplicaSet",
        "name": owner,
        "uid": owner,
        "controller": True,
    }
    metadata = {"name": name, "namespace": "default", "uid": name, "labels": {"app": owner or "bare"}}
    containers = [{"name": "main", "image": "pause", "resources": {"requests": {"cpu": str(cpu)}}}]
    made = {
        "metadata": metadata | ({"ownerReferences": [reference]} if owner else {}),
        "spec": {"nodeName": on, "containers": containers, **spec},
        "status": {"phase": "Running", **READY},
    }
    return merge_patch(made, merge or {})


def several(count, on, **keywords):
    return [pod(f"{on}-{number}", on, **keywords) for number in range(count)]


def decide(nodes, pods, settings=None, *, refused=(), listed=None, **keys):
    """The moves that are carried out, as `{pod: destination}` in order. `keys` are a configuration's."""
    settings = settings or settings_of({"limits": {"perRound": 100}, **keys})
    plan = EvictionPlan(ClusterSnapshot(ClusterObjects(nodes=nodes, pods=pods, **(listed or {}))), settings)
    for move in proposals(plan):
        if move.pod.name not in refused:
            plan.carry_out(move)
    return {move.pod.name: move.destination and move.destination.name for move in plan.moves}
