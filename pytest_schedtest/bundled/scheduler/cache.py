"""The scheduler's picture of the cluster: nodes, and the pods that are bound, reserved or nominated."""

from collections.abc import Callable, Iterator
from typing import Any

from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.objects import Obj, name_of
from pytest_schedtest.kube.resources import NODES, PODS, Resource

Announce = Callable[[Resource, Any, Any], None]

_SPARE_NAMES = 1000


class Cache:
    """Pods are known by UID, never by name. Every change is announced, with the old and the new."""

    def __init__(self, announce: Announce) -> None:
        self.nodes: dict[str, Node] = {}
        self.pods: dict[str, Pod] = {}
        """Bound or reserved."""
        self.reserved: set[str] = set()
        """The UIDs of those that the watch has yet to show bound."""
        self.nominees: dict[str, Pod] = {}
        """Waiting pods, each on the node where room is being made for it."""
        self.groups: dict[tuple[str, frozenset[tuple[str, str]]], dict[str, Pod]] = {}
        """`pods` by namespace and labels, so that a selector is tried once for each group."""
        self.with_affinity: dict[str, Pod] = {}
        """Those of `pods` that have rules about other pods."""
        self.with_claims: dict[str, Pod] = {}
        self.generation = 0
        self._announce = announce
        self._nodeless: dict[str, Node] = {}
        self._touched: dict[str, int] = {}
        self._forgotten = 0

    def set_node(self, old: Obj | None, new: Obj | None) -> None:
        """A node's pods outlast it, and count again if it returns."""
        name = name_of(new or old or {})
        node = self.nodes.get(name) or self._nodeless.pop(name, None) or Node(name)
        node.describe(new)
        if new:
            self.nodes[name] = node
        else:
            self.nodes.pop(name, None)
            self._nodeless.update({name: node} if node.pods else {})
        self._touch(name)
        self._announce(NODES, old, new)

    def place(self, pod: Pod, *, reserved: bool = False) -> None:
        """Count a pod on `pod.node`, in place of any earlier version."""
        old = self._take_out(pod.uid)
        node = self.nodes.get(pod.node) or self._nodeless.setdefault(pod.node, Node(pod.node))
        node.add(pod)
        for index in self._indexes(pod):
            index[pod.uid] = pod
        (self.reserved.add if reserved else self.reserved.discard)(pod.uid)
        self._touch(pod.node)
        self.nominate(pod, "")
        self._announce(PODS, old, pod)

    def remove(self, uid: str) -> None:
        self.reserved.discard(uid)
        if old := self._take_out(uid):
            self._announce(PODS, old, None)

    def nominate(self, pod: Pod, node: str) -> None:
        """An empty name ends the nomination. To pods that it kept out, that is like a deletion."""
        old = self.nominees.pop(pod.uid, None)
        if node:
            self.nominees[pod.uid] = pod.on(node)
        placed = self.pods.get(pod.uid)
        if old and not (placed and placed.node == old.node):
            self._announce(PODS, old, self.nominees.get(pod.uid))

    def matching(self, wanted: Callable[[Pod], bool]) -> Iterator[Pod]:
        """The placed pods that pass a test of their namespace and labels."""
        for group in self.groups.values():
            if wanted(next(iter(group.values()))):
                yield from group.values()

    def changed_since(self, generation: int) -> list[str] | None:
        """The names of the nodes that have changed, or None if that is too long ago to say."""
        if generation < self._forgotten:
            return None
        names = []
        for name in reversed(self._touched):
            if self._touched[name] <= generation:
                break
            names.append(name)
        return names

    def _take_out(self, uid: str) -> Pod | None:
        pod = self.pods.get(uid)
        if pod is None:
            return None
        node = self.nodes.get(pod.node) or self._nodeless[pod.node]
        node.remove(pod)
        if not node.pods:
            self._nodeless.pop(pod.node, None)
        for index in self._indexes(pod):
            del index[uid]
        if not self.groups[_group_of(pod)]:
            del self.groups[_group_of(pod)]
        self._touch(pod.node)
        return pod

    def _indexes(self, pod: Pod) -> list[dict[str, Pod]]:
        indexes = [self.pods, self.groups.setdefault(_group_of(pod), {})]
        if not {"podAffinity", "podAntiAffinity"}.isdisjoint(pod.spec.get("affinity") or ()):
            indexes.append(self.with_affinity)
        return [*indexes, self.with_claims] if pod.claims else indexes

    def _touch(self, name: str) -> None:
        if len(self._touched) > 2 * len(self.nodes) + _SPARE_NAMES:
            self._touched.clear()
            self._forgotten = self.generation
        self.generation += 1
        self._touched.pop(name, None)
        self._touched[name] = self.generation


def _group_of(pod: Pod) -> tuple[str, frozenset[tuple[str, str]]]:
    return pod.namespace, frozenset(pod.labels.items())
