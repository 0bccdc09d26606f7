"""Keeps each namespace within its ElasticQuota, lends what is idle, and takes it back."""

from collections.abc import Iterable
from typing import Any

from pytest_schedtest.bundled.scheduler.plugins.batch.quotas import Quota, Usage
from pytest_schedtest.bundled.scheduler.sdk import (
    PODS,
    SKIP,
    Diagnosis,
    Handle,
    Node,
    Obj,
    Plugin,
    Pod,
    Preemptor,
    Refusal,
    Resource,
    Skip,
    State,
    Wake,
    amounts,
    frees_resources,
    spec_changed,
)

ELASTIC_QUOTAS = Resource("scheduling.x-k8s.io", "v1alpha1", "elasticquotas", "ElasticQuota", namespaced=True)


class CapacityScheduling(Plugin):
    """Enforces ElasticQuotas. It counts the cache's pods, so a pod is charged from Reserve until it is gone.

    It refuses in Filter, so that DefaultPreemption can make room within a quota.
    """

    name = "CapacityScheduling"

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self.quotas: dict[str, Quota] = {}
        """By namespace."""
        self._preemptor = Preemptor(handle, self.name)
        self._objects = handle.watch(ELASTIC_QUOTAS, self._on_quota)

    def wakes_on(self) -> Iterable[Wake]:
        return [
            Wake(ELASTIC_QUOTAS, when=spec_changed),
            Wake(PODS, lambda _pod, old, _new: old.namespace in self.quotas, when=frees_resources),
        ]

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        if pod.namespace not in self.quotas:
            return SKIP
        state[self.name] = self._usage_with(pod)
        return None if state[self.name].excess() else SKIP

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        usage: Usage = state[self.name]
        for other, change in node.supposed:
            if other.uid not in self.handle.cache.nominees:  # Nominated pods are counted already.
                usage = usage.without([other], -change)
        reason = usage.excess()
        return Refusal(reason, resolvable=True) if reason else None

    def protects(self, victim: Pod, pod: Pod) -> bool:
        """Priority counts only within one quota, and among the pods that have none."""
        has_quota = victim.namespace in self.quotas or pod.namespace in self.quotas
        return has_quota and victim.namespace != pod.namespace

    def post_filter(self, pod: Pod, state: State, diagnosis: Diagnosis) -> str | None:
        """Takes back from other quotas what the pod's own quota is guaranteed."""
        usage: Usage | None = state.get(self.name)
        if usage is None or diagnosis.outright:
            return None
        diagnosis.plugins.add(self.name)  # A change to a quota may let the pod reclaim.
        if pod.spec.get("preemptionPolicy") == "Never" or not usage.is_guaranteed():
            return None
        cache = self.handle.cache
        others = sorted(cache.matching(lambda other: other.namespace in self.quotas), key=_reclaim_order)
        found = {
            name: victims
            for name, refusal in diagnosis.nodes.items()
            if refusal.resolvable and (victims := self._victims(state, cache.nodes[name], others)) is not None
        }
        if not found:
            return None
        nominee = cache.nominees.get(pod.uid)
        node = min(found, key=lambda name: (len(found[name]), not nominee or name != nominee.node))
        self._preemptor.make_room(pod, node, found[node])
        return node

    def _usage_with(self, pod: Pod) -> Usage:
        """Counts the pod, and the nominated pods that go before it."""
        cache = self.handle.cache
        used = {namespace: cache.used_by_namespace.get(namespace, {}) for namespace in self.quotas}
        ahead = [
            other
            for other in cache.nominees.values()
            if other.uid != pod.uid and (other.namespace != pod.namespace or other.priority >= pod.priority)
        ]
        return Usage(pod, self.quotas, used).without([pod, *ahead], -1)

    def _victims(self, state: State, node: Node, others: list[Pod]) -> list[Pod] | None:
        """Returns the borrowers' pods that must go for the pod to fit on the node, or None."""
        usage: Usage = state[self.name]
        leaving = [other for other in others if self._preemptor.is_leaving(other)]

        def fits_without(victims: list[Pod]) -> bool:
            gone = [*leaving, *victims]
            elsewhere = usage.without(other for other in gone if other.node != node.name)
            trial = node.supposing(removed=[other for other in gone if other.node == node.name])
            return not self.handle.refusal_on(usage.pod, state | {self.name: elsewhere}, trial)

        victims: list[Pod] = []
        left = usage.without(leaving)
        for other in sorted(others, key=lambda other: other.node != node.name):
            if fits_without(victims):
                break
            if other not in leaving and self._may_reclaim(other, left):
                victims.append(other)
                left = left.without([other])
        if not fits_without(victims):
            return None
        for spared in reversed(list(victims)):
            if fits_without([other for other in victims if other is not spared]):
                victims.remove(spared)
        return victims

    def _may_reclaim(self, other: Pod, usage: Usage) -> bool:
        return not other.unsupported and not usage.borrowed(other.namespace).isdisjoint(other.requests)

    def _on_quota(self, old: Obj | None, new: Obj | None) -> None:
        """Updates a namespace's quota. If it has several ElasticQuotas, the first by name counts."""
        namespace = (new or old or {})["metadata"]["namespace"]
        self.quotas.pop(namespace, None)
        if keys := sorted(key for key in self._objects if key[0] == namespace):
            spec = self._objects[keys[0]].get("spec") or {}
            self.quotas[namespace] = Quota(keys[0][1], amounts(spec.get("min")), amounts(spec.get("max")))


def _reclaim_order(pod: Pod) -> tuple[int, int]:
    """Returns a sort key that puts the lowest priority first, and then the smallest pod."""
    return pod.priority, pod.requests.get("cpu", 0)
