"""Prefers the node whose resources would be used most evenly."""

import math
from collections.abc import Hashable

from pydantic import Field

from pytest_schedtest.bundled.scheduler.interface import MAX_SCORE, Skip
from pytest_schedtest.bundled.scheduler.plugins.fit import WeightedResource, cpu_and_memory
from pytest_schedtest.bundled.scheduler.sdk import SKIP, Node, Plugin, Pod, State
from pytest_schedtest.files.validation import Model


class _Arguments(Model):
    resources: list[WeightedResource] = Field(default_factory=cpu_and_memory)


class BalancedAllocation(Plugin):
    """Scores a node higher the more evenly its resources would be used, by their standard deviation."""

    name = "NodeResourcesBalancedAllocation"
    arguments = _Arguments
    args: _Arguments

    def signature(self, pod: Pod) -> Hashable:
        return frozenset(pod.requests.items())

    def pre_score(self, pod: Pod, state: State) -> Skip | None:
        """Skips a pod that requests none of the resources, since it can't change the balance."""
        return None if any(resource.name in pod.requests for resource in self.args.resources) else SKIP

    def score(self, pod: Pod, state: State, node: Node) -> float:
        shares = [
            min((node.used.get(resource.name, 0) + pod.requests.get(resource.name, 0)) / offered, 1)
            for resource in self.args.resources
            if (offered := node.allocatable.get(resource.name))
        ] or [0]
        mean = sum(shares) / len(shares)
        return MAX_SCORE * (1 - math.sqrt(sum((share - mean) ** 2 for share in shares) / len(shares)))
