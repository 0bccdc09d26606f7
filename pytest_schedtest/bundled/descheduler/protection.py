"""Which pods may be evicted at all."""

from collections.abc import Callable

from pytest_schedtest.bundled.descheduler.settings import Protections, Scope
from pytest_schedtest.bundled.descheduler.snapshot import Resident, Snapshot, owner_kinds_of, seconds_since
from pytest_schedtest.kube.objects import annotations_of, dig
from pytest_schedtest.kube.selectors import selects

WILLING = "descheduler.alpha.kubernetes.io/evict"
RELUCTANT = "descheduler.alpha.kubernetes.io/prefer-no-eviction"

Rule = Callable[[Resident, Protections, Snapshot], object]


def _is_protected_as_ownerless(pod: Resident, protections: Protections) -> bool:
    has_failed = dig(pod.obj, "status", "phase") == "Failed"
    return not owner_kinds_of(pod.obj) and (protections.failed_ownerless or not has_failed)


def _has_volume(pod: Resident, source: str) -> bool:
    return any(source in volume for volume in pod.spec.get("volumes") or ())


def _age(pod: Resident, now: float) -> float:
    started = dig(pod.obj, "status", "startTime")
    return seconds_since(started, now) if started else 0


FIRM: dict[str, Rule] = {
    "terminating": lambda pod, *_: pod.terminating,
    "mirror": lambda pod, *_: "kubernetes.io/config.mirror" in annotations_of(pod.obj),
    "static": lambda pod, *_: annotations_of(pod.obj).get("kubernetes.io/config.source", "api") != "api",
}
"""An eviction would not move these, whatever they are annotated with."""

WAIVABLE: dict[str, Rule] = {
    "ownerless": lambda pod, on, _: _is_protected_as_ownerless(pod, on),
    "daemon": lambda pod, on, _: on.daemons and "DaemonSet" in owner_kinds_of(pod.obj),
    "priority": lambda pod, on, _: on.from_priority is not None and pod.priority >= on.from_priority,
    "emptyDir": lambda pod, on, _: on.local_storage and _has_volume(pod, "emptyDir"),
    "hostPath": lambda pod, on, _: on.local_storage and _has_volume(pod, "hostPath"),
    "claim": lambda pod, on, _: on.claims and _has_volume(pod, "persistentVolumeClaim"),
    "reluctant": lambda pod, on, _: on.reluctant and RELUCTANT in annotations_of(pod.obj),
    "few replicas": lambda pod, on, cluster: max(cluster.replicas[pod.workload], 1) < on.min_replicas,
    "young": lambda pod, on, cluster: on.min_age and _age(pod, cluster.now) < on.min_age,
    "unselected": lambda pod, on, _: on.outside and not selects(on.outside, pod.labels),
}


def protection_of(pod: Resident, protections: Protections, snapshot: Snapshot) -> str:
    """The first rule that keeps the pod, or an empty text."""
    for rules in (FIRM,) if WILLING in annotations_of(pod.obj) else (FIRM, WAIVABLE):
        for name, applies in rules.items():
            if applies(pod, protections, snapshot):
                return name
    return ""


def is_in_scope(pod: Resident, scope: Scope, snapshot: Snapshot) -> bool:
    if pod.namespace in scope.exclude or (scope.include and pod.namespace not in scope.include):
        return False
    if scope.namespace_labels:
        labels = snapshot.namespace_labels.get(pod.namespace)
        if labels is None or not selects(scope.namespace_labels, labels):
            return False
    return not scope.pod_labels or selects(scope.pod_labels, pod.labels)
