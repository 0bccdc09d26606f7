"""The cluster as one round read it, updated with that round's evictions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.objects import Obj, condition_of, dig, is_terminating, key_of, labels_of, name_of
from pytest_schedtest.kube.pods import Amounts, add_to, allocatable_of, is_finished, node_of


def is_ready(obj: Obj) -> bool:
    return condition_of(obj, "Ready").get("status") == "True"


def is_usable(node: Obj) -> bool:
    """Returns whether new pods can run on the node."""
    is_cut_off = condition_of(node, "NetworkUnavailable").get("status") == "True"
    return is_ready(node) and not (is_cut_off or node["spec"].get("unschedulable") or is_terminating(node))


def owner_of(pod: Obj) -> Obj:
    """Returns the reference to the pod's controller, or else to its first owner, or else an empty dict."""
    owners: list[Obj] = pod["metadata"].get("ownerReferences") or [{}]
    return next((owner for owner in owners if owner.get("controller")), owners[0])


def seconds_since(timestamp: str, now: float) -> float:
    return now - datetime.fromisoformat(timestamp).timestamp()


def nominated_node_of(pod: Obj) -> str:
    """Returns the node on which the scheduler holds room for a pending pod, or an empty string."""
    return "" if node_of(pod) or is_terminating(pod) else dig(pod, "status", "nominatedNodeName") or ""


def workload_of(pod: Obj) -> str:
    """Returns the owner's UID, since names can repeat. A pod without an owner is its own workload."""
    return str(owner_of(pod).get("uid") or pod["metadata"]["uid"])


class PlacedPod(Pod):
    """A pod that is bound or nominated to a node."""

    def __init__(self, obj: Obj) -> None:
        super().__init__(obj)
        self.node = self.node or nominated_node_of(obj)
        self.finished = is_finished(obj)
        self.workload = workload_of(obj)
        self.ready = is_ready(obj)
        self.phase: str | None = dig(obj, "status", "phase")
        self.owner_kinds = {owner["kind"] for owner in obj["metadata"].get("ownerReferences") or ()}


class NodeInfo:
    """A node with its pods. `bit` is the NodeSet that has only this node."""

    def __init__(self, obj: Obj, index: int) -> None:
        self.obj = obj
        self.name = name_of(obj)
        self.labels = labels_of(obj)
        self.bit = 1 << index
        self.is_ready = is_ready(obj)
        self.is_usable = is_usable(obj)
        self.allocatable = allocatable_of(obj)
        self.pods: list[PlacedPod] = []
        """The bound pods that have not finished, terminating ones included."""
        self.finished: list[PlacedPod] = []
        self.nominated: list[PlacedPod] = []
        """The pending pods for which room is held here."""
        self.replicas: Counter[str] = Counter()
        """The number of pods of each workload that will be here after the evictions."""

    @cached_property
    def load(self) -> Amounts:
        """The requests of the pods that will be here after the evictions."""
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
class ClusterObjects:
    """Holds the objects that were read from the API server, and the time of the read."""

    nodes: Sequence[Obj]
    pods: Sequence[Obj]
    claims: Sequence[Obj] = ()
    volumes: Sequence[Obj] = ()
    csi_nodes: Sequence[Obj] = ()
    attachments: Sequence[Obj] = ()
    storage_classes: Sequence[Obj] = ()
    namespaces: Sequence[Obj] = ()
    now: float = 0


class ClusterSnapshot:
    """Indexes the cluster's objects. It leaves out pods that are not bound or nominated to a known node."""

    def __init__(self, listing: ClusterObjects) -> None:
        self.now = listing.now
        self.nodes = [NodeInfo(obj, index) for index, obj in enumerate(listing.nodes)]
        self.by_name = {node.name: node for node in self.nodes}
        self.claims = {key_of(claim): claim for claim in listing.claims}
        self.volumes = {name_of(volume): volume for volume in listing.volumes}
        self.csi_nodes = {name_of(csi_node): csi_node for csi_node in listing.csi_nodes}
        self.attachments = listing.attachments
        self.storage_classes = {name_of(entry): entry for entry in listing.storage_classes}
        self.namespace_labels = {name_of(namespace): labels_of(namespace) for namespace in listing.namespaces}
        self.pods: list[PlacedPod] = []
        """The bound pods that are neither finished nor terminating."""
        for obj in listing.pods:
            if node := self.by_name.get(node_of(obj) or nominated_node_of(obj)):
                self._add(PlacedPod(obj), node)
        self.finished = [pod for node in self.nodes for pod in node.finished]
        self.nominated = [pod for node in self.nodes for pod in node.nominated]
        self.replicas = Counter(pod.workload for pod in self.pods)
        self.ready_replicas = Counter(pod.workload for pod in self.pods if pod.ready)

    def move(self, pod: PlacedPod, destination: NodeInfo | None) -> None:
        """Moves a pod's requests to the destination node. Its replacement is not ready in this round."""
        for node, sign in ((self.by_name[pod.node], -1), (destination, 1)):
            if node:
                add_to(node.load, pod.requests, sign)
                node.replicas[pod.workload] += sign
        if pod.ready:
            self.ready_replicas[pod.workload] -= 1

    def _add(self, pod: PlacedPod, node: NodeInfo) -> None:
        if pod.finished:
            node.finished.append(pod)
        elif not node_of(pod.obj):
            node.nominated.append(pod)
        else:
            node.pods.append(pod)
            if not pod.terminating:
                self.pods.append(pod)
                node.replicas[pod.workload] += 1
