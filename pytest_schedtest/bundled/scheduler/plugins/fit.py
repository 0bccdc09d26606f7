"""Checks that a pod's requests fit on a node, and scores how full the node would be."""

from collections.abc import Hashable, Iterable
from typing import Annotated, Literal

from pydantic import Field

from pytest_schedtest.bundled.scheduler.config import Unsupported
from pytest_schedtest.bundled.scheduler.interface import MAX_SCORE
from pytest_schedtest.bundled.scheduler.pods import frees_resources
from pytest_schedtest.bundled.scheduler.sdk import Node, Plugin, Pod, Refusal, State, Wake
from pytest_schedtest.files.validation import Model
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.pods import Amounts, allocatable_of
from pytest_schedtest.kube.resources import NODES, PODS


class WeightedResource(Model):
    """A resource with its weight in a score."""

    name: str
    weight: Annotated[int, Field(ge=1, le=100)] = 1


def cpu_and_memory() -> list[WeightedResource]:
    return [WeightedResource(name="cpu"), WeightedResource(name="memory")]


class _ScoringStrategy(Model):
    type: Literal["LeastAllocated", "MostAllocated"] = "LeastAllocated"
    resources: list[WeightedResource] = Field(default_factory=cpu_and_memory)
    requested_to_capacity_ratio: Unsupported = None


class _Arguments(Model):
    ignored_resources: list[str] = Field(default_factory=list)
    ignored_resource_groups: list[str] = Field(default_factory=list)
    scoring_strategy: _ScoringStrategy = Field(default_factory=_ScoringStrategy)


class NodeResourcesFit(Plugin):
    """Filters and scores nodes by free resources. It filters only by the resources that the pod requests."""

    name = "NodeResourcesFit"
    arguments = _Arguments
    args: _Arguments

    def signature(self, pod: Pod) -> Hashable:
        return frozenset(pod.requests.items())

    def wakes_on(self) -> Iterable[Wake]:
        return [Wake(NODES, self.has_grown), Wake(PODS, self.frees_room, when=frees_resources)]

    def pre_filter(self, pod: Pod, state: State) -> None:
        state[self.name] = self._requests_of(pod)

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        requests, allocatable, used = state[self.name], node.allocatable, node.used
        short = [name for name in requests if requests[name] + used.get(name, 0) > allocatable.get(name, 0)]
        if not short:
            return None
        reason = "Too many pods" if short == ["pods"] else f"Insufficient {short[0]}"
        return Refusal(reason, resolvable=_could_hold(allocatable, requests))

    def score(self, pod: Pod, state: State, node: Node) -> float:
        strategy, requests = self.args.scoring_strategy, pod.scored_requests
        full = weights = 0.0
        for resource in strategy.resources:
            name = resource.name
            if (capacity := node.allocatable.get(name)) and (name in requests or "/" not in name):
                full += resource.weight * min(
                    (node.scored.get(name, 0) + requests.get(name, 0)) / capacity, 1
                )
                weights += resource.weight
        share = full / weights if weights else 0
        return MAX_SCORE * (share if strategy.type == "MostAllocated" else 1 - share)

    def has_grown(self, pod: Pod, old: Obj | None, new: Obj | None) -> bool:
        """Queueing hint: returns whether the node has grown and could hold the pod, even by preemption."""
        if new is None or (old and old["status"].get("allocatable") == new["status"].get("allocatable")):
            return False
        requests, before, now = self._requests_of(pod), allocatable_of(old or {}), allocatable_of(new)
        return _could_hold(now, requests) and any(now[name] > before.get(name, 0) for name in requests)

    def frees_room(self, pod: Pod, old: Pod | None, new: Pod | None) -> bool:
        node = self.handle.cache.nodes.get(old.node) if old else None
        if old is None or node is None:
            return False
        requests, kept = self._requests_of(pod), new.requests if new and new.node == old.node else {}
        has_freed = any(kept.get(name, 0) < old.requests.get(name, 0) for name in requests)
        return has_freed and _could_hold(node.allocatable, requests)

    def _requests_of(self, pod: Pod) -> Amounts:
        names, groups = self.args.ignored_resources, self.args.ignored_resource_groups
        if not names and not groups:
            return pod.requests
        return {
            name: amount
            for name, amount in pod.requests.items()
            if "/" not in name or not (name in names or name.partition("/")[0] in groups)
        }


def _could_hold(allocatable: Amounts, requests: Amounts) -> bool:
    return all(amount <= allocatable.get(name, 0) for name, amount in requests.items())
