"""The cluster as one round read it, and as it will be once that round's evictions have played out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.objects import Obj, condition_of, dig, is_terminating, key_of, labels_of, name_of
from pytest_schedtest.kube.pods import Amounts, add_to, allocatable_of, is_finished, node_of


def is_ready(obj: Obj) -> bool:
    """Of a node or a pod."""
    return condition_of(obj, "Ready").get("status") == "True"


def is_usable(node: Obj) -> bool:
    """Whether new pods can run on it."""
    is_cut_off = condition_of(node, "NetworkUnavailable").get("status") == "True"
    return is_ready(node) and not (is_cut_off or node["spec"].get("unschedulable") or is_terminating(node))


def owner_of(pod: Obj) -> Obj:
    """The reference to its controller, or else to its first owner, or else an empty dict."""
    owners: list[Obj] = pod["metadata"].get("ownerReferences") or [{}]
    return next((owner for owner in owners if owner.get("controller")), owners[0])


def owner_kinds_of(pod: Obj) -> set[str]:
    return {owner["kind"] for owner in pod["metadata"].get("ownerReferences") or ()}


def seconds_since(timestamp: str, now: float) -> float:
    return now - datetime.fromisoformat(timestamp).timestamp()


def nominated_node_of(pod: Obj) -> str:
    """Returns the node on which the scheduler holds room for a pending pod, or an empty text."""
    return "" if node_of(pod) or is_terminating(pod) else dig(pod, "status", "nominatedNodeName") or ""


def workload_of(pod: Obj) -> str:
    """What its replicas share: the owner's UID, as names repeat. An ownerless pod is its own workload."""
    return str(owner_of(pod).get("uid") or pod["metadata"]["uid"])


class Resident(Pod):
    """A pod that is bound or nominated to a node."""

    def __init__(self, obj: Obj) -> None:
        super().__init__(obj)
        self.node = self.node or nominated_node_of(obj)
        self.finished = is_finished(obj)
        self.workload = workload_of(obj)
        self.ready = is_ready(obj)


class Node:
    """Sets of nodes are integers, and `bit` is the set of this one alone."""

    def __init__(self, obj: Obj, index: int) -> None:
        self.obj = obj
        self.name = name_of(obj)
        self.labels = labels_of(obj)
        self.bit = 1 << index
        self.allocatable = allocatable_of(obj)
        self.pods: list[Resident] = []
        """The bound pods that have not finished, terminating ones included."""
        self.finished: list[Resident] = []
        self.nominated: list[Resident] = []
        """The pending pods for which room is held here."""
        self.replicas: Counter[str] = Counter()
        """By workload, the pods that will be here."""

    @cached_property
    def load(self) -> Amounts:
        """What the pods that will be here ask for."""
        return total_of(pod for pod in self.pods if not pod.terminating)

    def share(self, resource: str) -> float:
        allocatable = self.allocatable.get(resource)
        return self.load.get(resource, 0) / allocatable if allocatable else 0


def total_of(pods: Iterable[Pod]) -> Amounts:
    total: Amounts = {}
    for pod in pods:
        add_to(total, pod.requests)
    return total


@dataclass(frozen=True, kw_only=True)
class Listing:
    """What was read from the API server, and when."""

    nodes: Sequence[Obj]
    pods: Sequence[Obj]
    claims: Sequence[Obj] = ()
    volumes: Sequence[Obj] = ()
    csi_nodes: Sequence[Obj] = ()
    attachments: Sequence[Obj] = ()
    storage_classes: Sequence[Obj] = ()
    namespaces: Sequence[Obj] = ()
    now: float = 0


class Snapshot:
    """Pods that are neither bound nor nominated to a known node are left out."""

    def __init__(self, listing: Listing) -> None:
        self.now = listing.now
        self.nodes = [Node(obj, index) for index, obj in enumerate(listing.nodes)]
        self.by_name = {node.name: node for node in self.nodes}
        self.claims = {key_of(claim): claim for claim in listing.claims}
        self.volumes = {name_of(volume): volume for volume in listing.volumes}
        self.csi_nodes = {name_of(csi_node): csi_node for csi_node in listing.csi_nodes}
        self.attachments = listing.attachments
        self.storage_classes = {name_of(entry): entry for entry in listing.storage_classes}
        self.namespace_labels = {name_of(namespace): labels_of(namespace) for namespace in listing.namespaces}
        self.pods: list[Resident] = []
        """The bound pods that are neither finished nor terminating."""
        for obj in listing.pods:
            if node := self.by_name.get(node_of(obj) or nominated_node_of(obj)):
                self._add(Resident(obj), node)
        self.finished = [pod for node in self.nodes for pod in node.finished]
        self.nominated = [pod for node in self.nodes for pod in node.nominated]
        self.replicas = Counter(pod.workload for pod in self.pods)
        self.ready_replicas = Counter(pod.workload for pod in self.pods if pod.ready)

    def move(self, pod: Resident, destination: Node | None) -> None:
        """Its replacement will not be ready within this round."""
        for node, sign in ((self.by_name[pod.node], -1), (destination, 1)):
            if node:
                add_to(node.load, pod.requests, sign)
                node.replicas[pod.workload] += sign
        self.ready_replicas[pod.workload] -= pod.ready

    def _add(self, pod: Resident, node: Node) -> None:
        if pod.finished:
            node.finished.append(pod)
        elif not node_of(pod.obj):
            node.nominated.append(pod)
        else:
            node.pods.append(pod)
            if not pod.terminating:
                self.pods.append(pod)
                node.replicas[pod.workload] += 1
