"""Finds the nodes that lack the free resources for a pod's requests."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection

from pytest_schedtest.bundled.descheduler.fit.node_sets import NodeSet, union
from pytest_schedtest.bundled.descheduler.snapshot import ClusterSnapshot, NodeInfo
from pytest_schedtest.kube.pods import Amounts


class _FenwickTree:
    """Tracks one resource, as a Fenwick tree of node sets over the amounts that pods request.

    Each node is stored at the smallest amount that it can't provide, so the nodes that are short of an amount
    form a prefix. A query and an update both take logarithmic time.
    """

    def __init__(self, amounts: Collection[int], free: dict[NodeInfo, int]) -> None:
        self._amounts = sorted(amounts)
        self._tree = [0] * (len(amounts) + 1)
        self._free = free
        for node in free:
            self._toggle(node)

    def short_of(self, amount: int) -> NodeSet:
        found, position = 0, bisect_left(self._amounts, amount) + 1
        while position:
            found |= self._tree[position]
            position &= position - 1
        return found

    def take(self, node: NodeInfo, amount: int) -> None:
        self._toggle(node)
        self._free[node] -= amount
        self._toggle(node)

    def _toggle(self, node: NodeInfo) -> None:
        position = bisect_right(self._amounts, self._free[node]) + 1
        while position < len(self._tree):
            self._tree[position] ^= node.bit
            position += position & -position


class FreeResources:
    """Tracks each node's free resources. They only shrink, as an evicted pod keeps its own until gone."""

    def __init__(
        self, snapshot: ClusterSnapshot, resources: Collection[str], free: Callable[[NodeInfo, str], int]
    ) -> None:
        self._trees = {}
        for name in resources:
            amounts = {pod.requests.get(name, 0) for pod in (*snapshot.pods, *snapshot.finished)}
            self._trees[name] = _FenwickTree(amounts, {node: free(node, name) for node in snapshot.nodes})

    def short_of(self, requests: Amounts) -> NodeSet:
        """Returns the nodes that can't provide the requests, which must be those of a pod in the snapshot."""
        return union(tree.short_of(requests[name]) for name, tree in self._trees.items() if name in requests)

    def take(self, node: NodeInfo, requests: Amounts) -> None:
        for resource, amount in requests.items():
            if tree := self._trees.get(resource):
                tree.take(node, amount)
