"""Rewrites a scenario's objects before they are stored, so that the cluster's own controllers ignore them.

`to_stored` returns the stored form. `to_visible` restores the visible form, which is what the scenario wrote.
The harness and the components see only the visible form.
"""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import orjson

from pytest_schedtest.kube.objects import Obj, annotations_of, dig, merge_patch
from pytest_schedtest.kube.resources import WORKLOAD_KINDS

RUN = "sched.test/run"
"""The label on every object that a test run creates."""
SCENARIO_TAINT = "sched.test/scenery"
"""The key of the taint and the label on a scenario's nodes, and of the node selector of its pods."""
NO_TRAFFIC = "node.kubernetes.io/exclude-from-external-load-balancers"

_ORIGINALS = "sched.test/as-written"
"""This annotation keeps the original values of the fields that were overridden."""
_SCHEDULER_SUFFIX = ".scenery.sched.test"
_OWNER_KIND_PREFIX = "Scenery"
"""The prefix for the kind of a pod's owner, so that controllers and the garbage collector skip the pod."""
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
    """Rewrites a test run's objects so that a shared cluster's scheduler and controllers ignore them.

    `installed` has the scheduler names of a target that bypasses the proxy, and so sees rewritten objects.
    """

    run: str
    installed: frozenset[str] = frozenset()
    has_default_class: bool = False

    def label(self, obj: Obj) -> Obj:
        return merge_patch(obj, {"metadata": {"labels": {RUN: self.run}}})  # type: ignore[no-any-return]

    def to_stored(self, obj: Obj, *, inert: bool) -> Obj:
        """Returns a rewritten copy. With `inert`, a ReplicaSet makes no pods, and owners ignore a pod."""
        obj = self.label(deepcopy(obj))
        kind = obj.get("kind") if "." not in obj.get("apiVersion", "") else ""
        if kind == "Node":
            return self._stored_node(obj)
        if spec := pod_spec_of(obj, kind):
            self._rewrite_pod_spec(spec)
        if inert and kind == "Pod":
            for owner in obj["metadata"].get("ownerReferences") or ():
                owner["kind"] = _OWNER_KIND_PREFIX + owner.get("kind", "")
        return _inert_replica_set(obj) if inert and kind == "ReplicaSet" else obj

    def to_stored_update(self, stored: Obj, visible: Obj) -> Obj:
        """Rewrites the updated object `visible` for storage, keeping the immutable pod CIDRs of `stored`."""
        kept = {key: value for key in ("podCIDR", "podCIDRs") if (value := dig(stored, "spec", key))}
        updated = self.to_stored(visible, inert=_is_inert(stored))
        return merge_patch(updated, {"spec": kept}) if kept else updated

    def stored_selector(self, query: str) -> str:
        """Rewrites `spec.schedulerName` in a field selector, so that the selector matches rewritten pods."""
        terms = (term.rpartition("=") for term in query.split(","))
        return ",".join(
            key + sign + (self._stored_name(value) if key.startswith("spec.schedulerName") else value)
            for key, sign, value in terms
        )

    def _stored_node(self, node: Obj) -> Obj:
        """Returns the node with a NoSchedule taint, so that the cluster's own pods are not placed on it."""
        taints = dig(node, "spec", "taints") or []
        originals: Obj = {"spec.taints": taints or None}
        taint = {"key": SCENARIO_TAINT, "effect": "NoSchedule"}
        node["metadata"]["labels"] |= {SCENARIO_TAINT: self.run, NO_TRAFFIC: ""}
        if self.installed:
            return _override(node, originals, {"spec": {"taints": [*taints, taint]}})
        # Zero allocatable pods also keep off the pods that tolerate every taint.
        status = node.get("status") or {}
        allocatable = status.get("allocatable") or status.get("capacity") or {}
        originals["status.allocatable.pods"] = (
            None if allocatable.get("pods") is None else str(allocatable["pods"])
        )
        full = {"spec": {"taints": [taint]}, "status": {"allocatable": {**allocatable, "pods": "0"}}}
        return _override(node, originals, full)

    def _rewrite_pod_spec(self, spec: Obj) -> None:
        """Sets a scheduler name that no scheduler has, and a selector that no autoscaler can satisfy."""
        name = spec.get("schedulerName") or "default-scheduler"
        spec["schedulerName"] = self._stored_name(name)
        spec["nodeSelector"] = {**(spec.get("nodeSelector") or {}), SCENARIO_TAINT: self.run}
        if name in self.installed:
            spec["tolerations"] = [*(spec.get("tolerations") or ()), *_TOLERATIONS]
        if self.has_default_class and not spec.get("priorityClassName"):
            spec["priorityClassName"] = zero_priority_class(self.run)

    def _stored_name(self, scheduler: str) -> str:
        return scheduler if scheduler in self.installed else scheduler + _SCHEDULER_SUFFIX


def zero_priority_class(run: str) -> str:
    """Returns the name of the run's PriorityClass of value 0, which replaces the cluster's default class."""
    return f"schedtest-{run}-zero"


def to_visible(obj: Obj, kind: str) -> Obj:
    """Restores a stored object, in place, to the form that the scenario wrote."""
    metadata = obj.get("metadata") or {}
    if originals := (metadata.get("annotations") or {}).pop(_ORIGINALS, None):
        if kind == "Node":
            obj.update(merge_patch(obj, _NODE_EXTRAS))
        for path, value in orjson.loads(originals).items():
            _put(obj, path.split("."), value)
        if not obj["metadata"].get("annotations"):
            obj["metadata"].pop("annotations", None)
    if kind == "Pod":
        for owner in metadata.get("ownerReferences") or ():
            owner["kind"] = owner["kind"].removeprefix(_OWNER_KIND_PREFIX)
    if (spec := pod_spec_of(obj, kind)) and (
        run := (spec.get("nodeSelector") or {}).pop(SCENARIO_TAINT, None)
    ):
        spec["schedulerName"] = spec["schedulerName"].removesuffix(_SCHEDULER_SUFFIX)
        _put(spec, ["nodeSelector"], spec["nodeSelector"] or None)
        tolerations = [entry for entry in spec.get("tolerations") or () if entry not in _TOLERATIONS]
        _put(spec, ["tolerations"], tolerations or None)
        if spec.get("priorityClassName") == zero_priority_class(run):
            del spec["priorityClassName"]
    return obj


def _is_inert(stored: Obj) -> bool:
    owners = stored["metadata"].get("ownerReferences") or ()
    has_renamed_owner = any(owner["kind"].startswith(_OWNER_KIND_PREFIX) for owner in owners)
    return has_renamed_owner or _ORIGINALS in annotations_of(stored)


def is_rewritten(stored: Obj) -> bool:
    return to_visible(deepcopy(stored), stored["kind"]) != stored


def content_fingerprint(visible: Obj) -> bytes:
    """Returns bytes that identify an object's content, ignoring `resourceVersion` and `managedFields`."""
    ignored = {"kind": None, "apiVersion": None, "metadata": {"resourceVersion": None, "managedFields": None}}
    return orjson.dumps(merge_patch(visible, ignored), option=orjson.OPT_SORT_KEYS)


def _inert_replica_set(replica_set: Obj) -> Obj:
    """Returns a ReplicaSet with zero replicas, and with a selector that adopts no pods."""
    spec, unmatched = replica_set.get("spec") or {}, {SCENARIO_TAINT: "none"}
    originals = {
        "spec.replicas": spec.get("replicas", 1),
        "spec.selector": spec.get("selector"),
        "spec.template.metadata.labels": dig(spec, "template", "metadata", "labels"),
        "status": replica_set.get("status") or {"replicas": 0},
    }
    stored = {
        "replicas": 0,
        "selector": {"matchLabels": unmatched},
        "template": {"metadata": {"labels": unmatched}},
    }
    return _override(replica_set, originals, {"spec": stored, "status": None})


def pod_spec_of(obj: Obj, kind: str | None) -> Obj | None:
    workload = dig(obj, "spec", "jobTemplate") if kind == "CronJob" else obj
    if kind in WORKLOAD_KINDS:
        spec = dig(workload, "spec", "template", "spec")
    else:
        spec = obj.get("spec") if kind == "Pod" else None
    return spec if isinstance(spec, dict) else None


def _override(obj: Obj, originals: Obj, stored: Obj) -> Obj:
    noted = merge_patch(obj, {"metadata": {"annotations": {_ORIGINALS: orjson.dumps(originals).decode()}}})
    return merge_patch(noted, stored)  # type: ignore[no-any-return]


def _put(holder: Obj, path: list[str], value: Any) -> None:
    """Sets a nested field, or removes it for None. Skips metadata-only objects and absent parents."""
    parent = dig(holder, *path[:-1])
    if isinstance(parent, dict) and holder.get("kind") != "PartialObjectMetadata":
        parent.pop(path[-1], None)
        parent.update({} if value is None else {path[-1]: value})
