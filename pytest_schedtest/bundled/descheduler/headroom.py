"""Which nodes have room for a pod, as more and more of it is promised."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Sequence

from pytest_schedtest.bundled.descheduler.node_sets import NodeSet
from pytest_schedtest.bundled.descheduler.snapshot import Node, Snapshot
from pytest_schedtest.kube.pods import Amounts


class _Ladder:
    """One resource: a Fenwick tree of node sets over the amounts that pods ask for.

    A node stands on the rung of the least amount that it can't give, so those that are short of an amount
    are a prefix. Asking and promising both take a logarithm of the rungs.
    """

    def __init__(self, amounts: Collection[int], nodes: Sequence[Node], free: Callable[[Node], int]) -> None:
        self._amounts = sorted(amounts)
        self._tree = [0] * (len(amounts) + 1)
        self._free = {node.name: free(node) for node in nodes}
        for node in nodes:
            self._toggle(node)

    def short_of(self, amount: int) -> NodeSet:
        found, rung = 0, bisect_left(self._amounts, amount) + 1
        while rung:
            found |= self._tree[rung]
            rung &= rung - 1
        return found

    def take(self, node: Node, amount: int) -> None:
        self._toggle(node)
        self._free[node.name] -= amount
        self._toggle(node)

    def _toggle(self, node: Node) -> None:
        rung = bisect_right(self._amounts, self._free[node.name]) + 1
        while rung < len(self._tree):
            self._tree[rung] ^= node.bit
            rung += rung & -rung


class Headroom:
    """Room only shrinks: what an evicted pod leaves is not free until it has gone."""

    def __init__(
        self, snapshot: Snapshot, resources: Collection[str], free: Callable[[Node, str], int]
    ) -> None:
        def ladder(resource: str) -> _Ladder:
            amounts = {pod.requests.get(resource, 0) for pod in (*snapshot.pods, *snapshot.finished)}
            return _Ladder(amounts, snapshot.nodes, lambda node: free(node, resource))

        self._ladders = {resource: ladder(resource) for resource in resources}

    def short_of(self, requests: Amounts) -> NodeSet:
        """The requests are those of a pod in the snapshot."""
        found = 0
        for resource, amount in requests.items():
            if ladder := self._ladders.get(resource):
                found |= ladder.short_of(amount)
        return found

    def take(self, node: Node, requests: Amounts) -> None:
        for resource, amount in requests.items():
            if ladder := self._ladders.get(resource):
                ladder.take(node, amount)
