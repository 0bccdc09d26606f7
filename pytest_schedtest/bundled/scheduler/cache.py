"""The scheduler's cache: the nodes, and the pods that are bound, reserved or nominated."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.objects import Obj, name_of
from pytest_schedtest.kube.pods import Amounts, add_to
from pytest_schedtest.kube.resources import NODES, PODS, Resource

_EXTRA_NAMES = 1000


class Cache:
    """Holds the nodes, and the pods by UID. It passes each change to `on_change(resource, old, new)`."""

    def __init__(self, on_change: Callable[[Resource, Any, Any], None]) -> None:
        self.nodes: dict[str, Node] = {}
        self.pods: dict[str, Pod] = {}
        """The pods that are bound or reserved."""
        self.reserved: set[str] = set()
        """The UIDs of the pods in `pods` that the watch does not show as bound yet."""
        self.nominees: dict[str, Pod] = {}
        """The nominated pods. The `node` of each is its nominated node."""
        self.groups: dict[tuple[str, frozenset[tuple[str, str]]], dict[str, Pod]] = {}
        """The pods by namespace and labels, so that a selector is checked once for each group."""
        self.with_affinity: dict[str, Pod] = {}
        """The pods that have pod affinity or anti-affinity."""
        self.with_claims: dict[str, Pod] = {}
        self.used_by_namespace: dict[str, Amounts] = {}
        """The sum of the requests of the pods in `pods`, for each namespace that has any."""
        self.generation = 0
        self._on_change = on_change
        self._missing_nodes: dict[str, Node] = {}
        self._touched: dict[str, int] = {}
        self._forgotten = 0

    def set_node(self, old: Obj | None, new: Obj | None) -> None:
        """Applies a node event. The pods of a deleted node are kept, and count again if it returns."""
        name = name_of(new or old or {})
        node = self.nodes.get(name) or self._missing_nodes.pop(name, None) or Node(name)
        node.describe(new)
        if new:
            self.nodes[name] = node
        else:
            self.nodes.pop(name, None)
            if node.pods:
                self._missing_nodes[name] = node
        self._touch(name)
        self._on_change(NODES, old, new)

    def place(self, pod: Pod, *, reserved: bool = False) -> None:
        """Adds a pod to `pod.node`, replacing any earlier version of it."""
        old = self._take_out(pod.uid)
        node = self.nodes.get(pod.node) or self._missing_nodes.setdefault(pod.node, Node(pod.node))
        node.add(pod)
        add_to(self.used_by_namespace.setdefault(pod.namespace, {}), pod.requests)
        for index in self._indexes(pod):
            index[pod.uid] = pod
        if reserved:
            self.reserved.add(pod.uid)
        else:
            self.reserved.discard(pod.uid)
        self._touch(pod.node)
        self.nominate(pod, "")
        self._on_change(PODS, old, pod)

    def remove(self, uid: str) -> None:
        self.reserved.discard(uid)
        if old := self._take_out(uid):
            self._on_change(PODS, old, None)

    def nominate(self, pod: Pod, node: str) -> None:
        """Sets the pod's nominated node. An empty name ends the nomination, which counts as a deletion."""
        old = self.nominees.pop(pod.uid, None)
        if node:
            self.nominees[pod.uid] = pod.on(node)
        placed = self.pods.get(pod.uid)
        if old and not (placed and placed.node == old.node):
            self._on_change(PODS, old, self.nominees.get(pod.uid))

    @contextmanager
    def unannounced(self) -> Iterator[None]:
        """Keeps changes from `on_change` for a while. The caller must undo them before the block ends."""
        announce, self._on_change = self._on_change, lambda *_: None
        try:
            yield
        finally:
            self._on_change = announce

    def matching(self, wanted: Callable[[Pod], bool]) -> Iterator[Pod]:
        """Yields the placed pods that `wanted` accepts. `wanted` may read only namespace and labels."""
        for group in self.groups.values():
            if wanted(next(iter(group.values()))):
                yield from group.values()

    def changed_since(self, generation: int) -> list[str] | None:
        """Returns the names of the nodes changed since `generation`, or None if that is no longer known."""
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
        node = self.nodes.get(pod.node) or self._missing_nodes[pod.node]
        node.remove(pod)
        add_to(self.used_by_namespace[pod.namespace], pod.requests, -1)
        if not any(self.used_by_namespace[pod.namespace].values()):
            del self.used_by_namespace[pod.namespace]
        if not node.pods:
            self._missing_nodes.pop(pod.node, None)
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
        if len(self._touched) > 2 * len(self.nodes) + _EXTRA_NAMES:
            self._touched.clear()
            self._forgotten = self.generation
        self.generation += 1
        self._touched.pop(name, None)
        self._touched[name] = self.generation


def _group_of(pod: Pod) -> tuple[str, frozenset[tuple[str, str]]]:
    return pod.namespace, frozenset(pod.labels.items())
