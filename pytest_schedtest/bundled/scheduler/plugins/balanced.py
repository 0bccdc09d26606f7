"""Preferring the node whose resources would be evenly used."""

import math
from collections.abc import Hashable

from pydantic import Field

from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import MAX_SCORE, SKIP, Plugin, Skip, State
from pytest_schedtest.bundled.scheduler.plugins.fit import Weighted, cpu_and_memory
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.files.validation import Model


class _Arguments(Model):
    resources: list[Weighted] = Field(default_factory=cpu_and_memory)


class BalancedAllocation(Plugin):
    """The score falls with the standard deviation of the shares in use."""

    name = "NodeResourcesBalancedAllocation"
    arguments = _Arguments
    args: _Arguments

    def signature(self, pod: Pod) -> Hashable:
        return frozenset(pod.requests.items())

    def pre_score(self, pod: Pod, state: State) -> Skip | None:
        """A pod that asks for none of them changes no balance."""
        return None if any(resource.name in pod.requests for resource in self.args.resources) else SKIP

    def score(self, pod: Pod, state: State, node: Node) -> float:
        shares = [
            min((node.used.get(resource.name, 0) + pod.requests.get(resource.name, 0)) / offered, 1)
            for resource in self.args.resources
            if (offered := node.allocatable.get(resource.name))
        ] or [0]
        mean = sum(shares) / len(shares)
        return MAX_SCORE * (1 - math.sqrt(sum((share - mean) ** 2 for share in shares) / len(shares)))
