"""Decides the order in which pods are evicted."""

from collections.abc import Callable, Iterable, Sequence

from pytest_schedtest.bundled.descheduler.plan import EvictionPlan
from pytest_schedtest.bundled.descheduler.protection import PREFER_NO_EVICTION
from pytest_schedtest.bundled.descheduler.snapshot import PlacedPod
from pytest_schedtest.kube.objects import annotations_of, dig

_QUALITY = {"BestEffort": 0, "Burstable": 1, "Guaranteed": 2}


def _violates_node(pod: PlacedPod, plan: EvictionPlan) -> bool:
    return (
        not plan.snapshot.by_name[pod.node].bit
        & plan.index.matching_affinity_of(pod)
        & plan.index.tolerated_by(pod)
    )


CRITERIA: dict[str, Callable[[PlacedPod, EvictionPlan], int]] = {
    "misfit": _violates_node,
    "duplicate": lambda pod, plan: plan.snapshot.by_name[pod.node].replicas[pod.workload] > 1,
    "replicated": lambda pod, plan: plan.snapshot.ready_replicas[pod.workload] > (1 if pod.ready else 0),
    "low-priority": lambda pod, _: -pod.priority,
}
"""The scoring function of each ranking criterion. A pod with a higher score is evicted earlier."""

_REASONS = {
    "misfit": "the pod no longer fits it",
    "duplicate": "another replica runs there",
    "replicated": "another replica is ready",
}


def ranked(
    pods: Iterable[PlacedPod], plan: EvictionPlan, ranking: Sequence[str] = ("low-priority",)
) -> list[PlacedPod]:
    """Sorts pods into eviction order: by `ranking`, QoS class, prefer-no-eviction annotation and name."""
    criteria = [CRITERIA[name] for name in ranking]

    def rank(pod: PlacedPod) -> tuple[object, ...]:
        quality = _QUALITY.get(dig(pod.obj, "status", "qosClass"), 1)
        scores = [-criterion(pod, plan) for criterion in criteria]
        return scores, quality, PREFER_NO_EVICTION in annotations_of(pod.obj), pod.key

    return sorted(pods, key=rank)


def ranking_reason(pod: PlacedPod, plan: EvictionPlan) -> str:
    """Returns why the pod was chosen before the other pods of its busy node."""
    met = (name for name in plan.settings.ranking if name in _REASONS and CRITERIA[name](pod, plan))
    return _REASONS.get(next(met, ""), f"the pod has priority {pod.priority}")
