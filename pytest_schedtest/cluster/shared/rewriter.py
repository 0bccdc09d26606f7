"""How a scenario's objects are stored so that the cluster leaves them alone, and how they are shown.

`to_stored` gives the stored form. `undress` gives back what the scenario wrote, which is all that the harness
and the components ever see.
"""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import orjson

from pytest_schedtest.kube.objects import Obj, dig, merge_patch

RUN = "sched.test/run"
"""The label on all that a run creates."""
SCENARIO_TAINT = "sched.test/scenery"
"""The taint and label on a scenario's nodes, and the selector that keeps its pods from all others."""
NO_TRAFFIC = "node.kubernetes.io/exclude-from-external-load-balancers"
WORKLOADS = ("Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "ReplicationController")

_TRUTH = "sched.test/as-written"
_UNHEARD = ".scenery.sched.test"
_NO_KIND = "Scenery"
"""Before an owner's kind, it keeps the garbage collector and the owner's controller from the pod."""
_TOLERATIONS = [
    {"key": SCENARIO_TAINT, "operator": "Exists", "effect": "NoSchedule"},
    {"key": "node.kubernetes.io/not-ready", "operator": "Exists", "effect": "NoSchedule"},
]
_NODE_EXTRAS = {
    "metadata": {
        "annotations": {"node.alpha.kubernetes.io/ttl": None},
        "labels": {SCENARIO_TAINT: None, NO_TRAFFIC: None},
    },
    "spec": {"podCIDR": None, "podCIDRs": None},
}


@dataclass(frozen=True)
class ObjectRewriter:
    """`installed` has the names of the scheduler that is judged with no proxy, and so sees what is stored."""

    run: str
    installed: frozenset[str] = frozenset()
    has_default_class: bool = False

    def label(self, obj: Obj) -> Obj:
        return merge_patch(obj, {"metadata": {"labels": {RUN: self.run}}})  # type: ignore[no-any-return]

    def to_stored(self, obj: Obj, *, inert: bool) -> Obj:
        """An `inert` ReplicaSet makes no pods, and an `inert` pod's owners have no say over it."""
        obj = self.label(deepcopy(obj))
        kind = obj.get("kind") if "." not in obj.get("apiVersion", "") else ""
        if kind == "Node":
            return self._dress_node(obj)
        if spec := pod_spec_of(obj, kind):
            self._dress_spec(spec)
        for owner in obj["metadata"].get("ownerReferences") or () if inert and kind == "Pod" else ():
            owner["kind"] = _NO_KIND + owner.get("kind", "")
        if inert and kind == "ReplicaSet":
            return _empty(obj)
        return obj

    def dress_selector(self, query: str) -> str:
        """A field selector, for the stored pods."""
        terms = (term.rpartition("=") for term in query.split(","))
        return ",".join(
            key + sign + (self._stored_name(value) if key.startswith("spec.schedulerName") else value)
            for key, sign, value in terms
        )

    def _dress_node(self, node: Obj) -> Obj:
        """With room for no pod, it takes none from the cluster's scheduler, whatever that tolerates."""
        taints = dig(node, "spec", "taints") or []
        truth: Obj = {"spec.taints": taints or None}
        guard = {"key": SCENARIO_TAINT, "effect": "NoSchedule"}
        node["metadata"]["labels"] |= {SCENARIO_TAINT: self.run, NO_TRAFFIC: ""}
        if self.installed:
            return _veil(node, truth, {"spec": {"taints": [*taints, guard]}})
        status = node.get("status") or {}
        room = status.get("allocatable") or status.get("capacity") or {}
        truth["status.allocatable.pods"] = _text(room.get("pods"))
        return _veil(
            node, truth, {"spec": {"taints": [guard]}, "status": {"allocatable": {**room, "pods": "0"}}}
        )

    def _dress_spec(self, spec: Obj) -> None:
        """None of the cluster's schedulers has its name, and no autoscaler has a node for its selector."""
        name = spec.get("schedulerName") or "default-scheduler"
        spec["schedulerName"] = self._stored_name(name)
        spec["nodeSelector"] = {**(spec.get("nodeSelector") or {}), SCENARIO_TAINT: self.run}
        if name in self.installed:
            spec["tolerations"] = [*(spec.get("tolerations") or ()), *_TOLERATIONS]
        if self.has_default_class and not spec.get("priorityClassName"):
            spec["priorityClassName"] = zero_class(self.run)

    def _stored_name(self, scheduler: str) -> str:
        return scheduler if scheduler in self.installed else scheduler + _UNHEARD


def zero_class(run: str) -> str:
    """For pods with no priority class, where the cluster has a default one."""
    return f"schedtest-{run}-zero"


def undress(obj: Obj, kind: str) -> Obj:
    """It changes the object in place."""
    metadata = obj.get("metadata") or {}
    if truth := (metadata.get("annotations") or {}).pop(_TRUTH, None):
        if kind == "Node":
            obj.update(merge_patch(obj, _NODE_EXTRAS))
        for path, value in orjson.loads(truth).items():
            _put(obj, path.split("."), value)
        if not obj["metadata"].get("annotations"):
            obj["metadata"].pop("annotations", None)
    for owner in metadata.get("ownerReferences") or ():
        owner["kind"] = owner["kind"].removeprefix(_NO_KIND) if kind == "Pod" else owner["kind"]
    if (spec := pod_spec_of(obj, kind)) and (
        run := (spec.get("nodeSelector") or {}).pop(SCENARIO_TAINT, None)
    ):
        spec["schedulerName"] = spec["schedulerName"].removesuffix(_UNHEARD)
        _put(spec, ["nodeSelector"], spec["nodeSelector"] or None)
        _put(
            spec, ["tolerations"], [t for t in spec.get("tolerations") or () if t not in _TOLERATIONS] or None
        )
        if spec.get("priorityClassName") == zero_class(run):
            del spec["priorityClassName"]
    return obj


def is_inert(stored: Obj) -> bool:
    owners = stored["metadata"].get("ownerReferences") or ()
    return _TRUTH in (stored["metadata"].get("annotations") or ()) or any(
        o["kind"].startswith(_NO_KIND) for o in owners
    )


def is_rewritten(stored: Obj) -> bool:
    return undress(deepcopy(stored), stored["kind"]) != stored


def substance(shown: Obj) -> bytes:
    """The same before and after a change that only the stored form has undergone."""
    bare = merge_patch(
        shown,
        {"kind": None, "apiVersion": None, "metadata": {"resourceVersion": None, "managedFields": None}},
    )
    return orjson.dumps(bare, option=orjson.OPT_SORT_KEYS)


def _empty(replica_set: Obj) -> Obj:
    """It wants no pods, and its selector adopts none."""
    spec, nobody = replica_set.get("spec") or {}, {SCENARIO_TAINT: "none"}
    truth = {
        "spec.replicas": spec.get("replicas", 1),
        "spec.selector": spec.get("selector"),
        "spec.template.metadata.labels": dig(spec, "template", "metadata", "labels"),
        "status": replica_set.get("status") or {"replicas": 0},
    }
    stored = {
        "replicas": 0,
        "selector": {"matchLabels": nobody},
        "template": {"metadata": {"labels": nobody}},
    }
    return _veil(replica_set, truth, {"spec": stored, "status": None})


def pod_spec_of(obj: Obj, kind: str | None) -> Obj | None:
    holder = dig(obj, "spec", "jobTemplate") if kind == "CronJob" else obj
    holder = (
        dig(holder, "spec", "template") if kind in (*WORKLOADS, "CronJob") else obj if kind == "Pod" else None
    )
    spec = dig(holder, "spec")
    return spec if isinstance(spec, dict) else None


def _veil(obj: Obj, truth: Obj, stored: Obj) -> Obj:
    noted = merge_patch(obj, {"metadata": {"annotations": {_TRUTH: orjson.dumps(truth).decode()}}})
    return merge_patch(noted, stored)  # type: ignore[no-any-return]


def _put(holder: Obj, path: list[str], value: Any) -> None:
    """Where the parent is absent, as in a reply of metadata only, nothing is put."""
    parent = dig(holder, *path[:-1])
    if isinstance(parent, dict) and holder.get("kind") != "PartialObjectMetadata":
        parent.pop(path[-1], None)
        parent.update({} if value is None else {path[-1]: value})


def _text(quantity: Any) -> str | None:
    return None if quantity is None else str(quantity)
