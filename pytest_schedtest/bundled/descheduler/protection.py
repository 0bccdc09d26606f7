"""Decides which pods may be evicted at all."""

from collections.abc import Callable
from typing import Any

from pytest_schedtest.bundled.descheduler.config.evictor import DefaultEvictorArgs
from pytest_schedtest.bundled.descheduler.config.settings import Strategy
from pytest_schedtest.bundled.descheduler.snapshot import ClusterSnapshot, PlacedPod, seconds_since
from pytest_schedtest.kube.objects import annotations_of, dig
from pytest_schedtest.kube.selectors import selects

EVICT = "descheduler.alpha.kubernetes.io/evict"
PREFER_NO_EVICTION = "descheduler.alpha.kubernetes.io/prefer-no-eviction"

Rule = Callable[[PlacedPod, DefaultEvictorArgs, ClusterSnapshot], object]


def _is_protected_as_ownerless(pod: PlacedPod, args: DefaultEvictorArgs, _: ClusterSnapshot) -> bool:
    return not pod.owner_kinds and ("FailedBarePods" in args.protected or pod.phase != "Failed")


def _is_protected_by_priority(pod: PlacedPod, args: DefaultEvictorArgs, _: ClusterSnapshot) -> bool:
    return "SystemCriticalPods" in args.protected and pod.priority >= args.priority_threshold.value


def _is_protected_by_annotation(pod: PlacedPod, args: DefaultEvictorArgs, _: ClusterSnapshot) -> bool:
    return args.no_eviction_policy == "Mandatory" and PREFER_NO_EVICTION in annotations_of(pod.obj)


def _volume_rule(protection: str, source: str) -> Rule:
    return lambda pod, args, _: (
        protection in args.protected and any(source in volume for volume in pod.spec.get("volumes") or ())
    )


def _age(pod: PlacedPod, now: float) -> float:
    started = dig(pod.obj, "status", "startTime")
    return seconds_since(started, now) if started else 0


UNCONDITIONAL: dict[str, Rule] = {
    "terminating": lambda pod, *_: pod.terminating,
    "mirror": lambda pod, *_: "kubernetes.io/config.mirror" in annotations_of(pod.obj),
    "static": lambda pod, *_: annotations_of(pod.obj).get("kubernetes.io/config.source", "api") != "api",
}
"""The rules that protect pods which an eviction can't move. The EVICT annotation can't override them."""

OVERRIDABLE: dict[str, Rule] = {
    "ownerless": _is_protected_as_ownerless,
    "daemon": lambda pod, args, _: "DaemonSetPods" in args.protected and "DaemonSet" in pod.owner_kinds,
    "priority": _is_protected_by_priority,
    "emptyDir": _volume_rule("PodsWithLocalStorage", "emptyDir"),
    "hostPath": _volume_rule("PodsWithLocalStorage", "hostPath"),
    "claim": _volume_rule("PodsWithPVC", "persistentVolumeClaim"),
    "reluctant": _is_protected_by_annotation,
    "few replicas": lambda pod, args, cluster: max(cluster.replicas[pod.workload], 1) < args.min_replicas,
    "young": lambda pod, args, cluster: args.min_pod_age and _age(pod, cluster.now) < args.min_pod_age,
    "unselected": lambda pod, args, _: not selects(args.label_selector.as_object, pod.labels),
}


def protection_of(pod: PlacedPod, args: DefaultEvictorArgs, snapshot: ClusterSnapshot) -> str:
    """Returns the name of the first rule that protects the pod, or an empty string."""
    for rules in (UNCONDITIONAL,) if EVICT in annotations_of(pod.obj) else (UNCONDITIONAL, OVERRIDABLE):
        for name, applies in rules.items():
            if applies(pod, args, snapshot):
                return name
    return ""


def is_in_scope(pod: PlacedPod, strategy: Strategy[Any], snapshot: ClusterSnapshot) -> bool:
    if not strategy.namespaces.selects({pod.namespace}):
        return False
    if selector := strategy.evictor.namespace_label_selector.as_object:
        labels = snapshot.namespace_labels.get(pod.namespace)
        if labels is None or not selects(selector, labels):
            return False
    return strategy.pod_labels is None or selects(strategy.pod_labels.as_object, pod.labels)
