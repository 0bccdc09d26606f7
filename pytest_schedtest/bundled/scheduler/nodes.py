"""A node, with the pods that are bound to it or have reserved it."""

from collections import Counter
from collections.abc import Iterable
from copy import copy

from pytest_schedtest.bundled.scheduler.pods import HostPort, Pod
from pytest_schedtest.kube.objects import Obj, labels_of
from pytest_schedtest.kube.pods import Amounts, add_to, allocatable_of


class Node:
    """Holds a node and its pods. `obj` is empty if pods name a node that does not exist."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.obj: Obj = {}
        self.labels: dict[str, str] = {}
        self.allocatable: Amounts = {}
        self.pods: dict[str, Pod] = {}
        """The pods on the node, by UID."""
        self.used: Amounts = {}
        self.scored: Amounts = {}
        """The sum of its pods' `scored_requests`."""
        self.ports: Counter[HostPort] = Counter()
        self.supposed: list[tuple[Pod, int]] = []
        """The differences from the cached node: each pod with 1 if it was added, or -1 if it was removed."""

    def describe(self, obj: Obj | None) -> None:
        self.obj = obj or {}
        self.labels = labels_of(obj) if obj else {}
        self.allocatable = allocatable_of(self.obj)

    def add(self, pod: Pod) -> None:
        self.pods[pod.uid] = pod
        self._count(pod, 1)

    def remove(self, pod: Pod) -> None:
        self._count(self.pods.pop(pod.uid), -1)

    def supposing(self, *, added: Iterable[Pod] = (), removed: Iterable[Pod] = ()) -> "Node":
        """Returns a copy with pods added or removed, so that the filters can be run on it."""
        other = copy(self)
        other.pods, other.used, other.scored = dict(self.pods), dict(self.used), dict(self.scored)
        other.ports, other.supposed = self.ports.copy(), list(self.supposed)
        for pod in removed:
            other.remove(pod)
            other.supposed.append((pod, -1))
        for pod in added:
            other.add(pod)
            other.supposed.append((pod, 1))
        return other

    def _count(self, pod: Pod, sign: int) -> None:
        add_to(self.used, pod.requests, sign)
        add_to(self.scored, pod.scored_requests, sign)
        for port in pod.host_ports:
            self.ports[port] += sign
            if not self.ports[port]:
                del self.ports[port]
