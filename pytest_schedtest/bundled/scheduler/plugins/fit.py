"""Whether a pod's requests fit a node, and how full it would leave it."""

from collections.abc import Hashable, Iterable
from typing import Annotated, Literal

from pydantic import Field

from pytest_schedtest.bundled.scheduler.config import Unsupported
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import MAX_SCORE, Plugin, Refusal, State, Wake
from pytest_schedtest.bundled.scheduler.pods import Pod, gives_back
from pytest_schedtest.files.validation import Model
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.pods import Amounts, allocatable_of
from pytest_schedtest.kube.resources import NODES, PODS


class Weighted(Model):
    """A resource that counts in a score."""

    name: str
    weight: Annotated[int, Field(ge=1, le=100)] = 1


def cpu_and_memory() -> list[Weighted]:
    return [Weighted(name="cpu"), Weighted(name="memory")]


class _Strategy(Model):
    type: Literal["LeastAllocated", "MostAllocated"] = "LeastAllocated"
    resources: list[Weighted] = Field(default_factory=cpu_and_memory)
    requested_to_capacity_ratio: Unsupported = None


class _Arguments(Model):
    ignored_resources: list[str] = Field(default_factory=list)
    ignored_resource_groups: list[str] = Field(default_factory=list)
    scoring_strategy: _Strategy = Field(default_factory=_Strategy)


class NodeResourcesFit(Plugin):
    """Only what a pod asks for is checked, so it may join a node that is overfull in something else."""

    name = "NodeResourcesFit"
    arguments = _Arguments
    args: _Arguments

    def signature(self, pod: Pod) -> Hashable:
        return frozenset(pod.requests.items())

    def wakes_on(self) -> Iterable[Wake]:
        return [Wake(NODES, self.has_grown), Wake(PODS, self.frees_room, when=gives_back)]

    def pre_filter(self, pod: Pod, state: State) -> None:
        state[self.name] = self._asked(pod)

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        asked, allocatable, used = state[self.name], node.allocatable, node.used
        short = [
            name for name, amount in asked.items() if amount + used.get(name, 0) > allocatable.get(name, 0)
        ]
        if not short:
            return None
        reason = "Too many pods" if short == ["pods"] else f"Insufficient {short[0]}"
        return Refusal(reason, resolvable=_could_hold(allocatable, asked))

    def score(self, pod: Pod, state: State, node: Node) -> float:
        strategy, asked = self.args.scoring_strategy, pod.scored_requests
        full = weights = 0.0
        for resource in strategy.resources:
            name = resource.name
            if (offered := node.allocatable.get(name)) and (name in asked or "/" not in name):
                full += resource.weight * min((node.scored.get(name, 0) + asked.get(name, 0)) / offered, 1)
                weights += resource.weight
        share = full / weights if weights else 0
        return MAX_SCORE * (share if strategy.type == "MostAllocated" else 1 - share)

    def has_grown(self, pod: Pod, old: Obj | None, new: Obj | None) -> bool:
        """Its present pods are not counted, since some might be preempted."""
        if new is None or (old and old["status"].get("allocatable") == new["status"].get("allocatable")):
            return False
        asked, before, now = self._asked(pod), allocatable_of(old or {}), allocatable_of(new)
        return _could_hold(now, asked) and any(now[name] > before.get(name, 0) for name in asked)

    def frees_room(self, pod: Pod, old: Pod | None, new: Pod | None) -> bool:
        node = self.handle.cache.nodes.get(old.node) if old else None
        if old is None or node is None:
            return False
        asked, kept = self._asked(pod), new.requests if new and new.node == old.node else {}
        return any(kept.get(name, 0) < old.requests.get(name, 0) for name in asked) and _could_hold(
            node.allocatable, asked
        )

    def _asked(self, pod: Pod) -> Amounts:
        names, groups = self.args.ignored_resources, self.args.ignored_resource_groups
        if not names and not groups:
            return pod.requests
        return {
            name: amount
            for name, amount in pod.requests.items()
            if "/" not in name or not (name in names or name.partition("/")[0] in groups)
        }


def _could_hold(allocatable: Amounts, asked: Amounts) -> bool:
    return all(amount <= allocatable.get(name, 0) for name, amount in asked.items())
