"""Finds the other nodes on which a pod fits, taking account of the round's earlier moves."""

from collections import Counter, defaultdict

from pytest_schedtest.bundled.descheduler.fit.attachments import AttachedVolumes
from pytest_schedtest.bundled.descheduler.fit.node_sets import NodeIndex, NodeSet, union
from pytest_schedtest.bundled.descheduler.fit.resources import FreeResources
from pytest_schedtest.bundled.descheduler.fit.topology import PodTopology
from pytest_schedtest.bundled.descheduler.snapshot import ClusterSnapshot, NodeInfo, PlacedPod, total_of
from pytest_schedtest.bundled.scheduler.pods import HostPort
from pytest_schedtest.kube.objects import dig, labels_of

_ZONE_LABELS = ("topology.kubernetes.io/zone", "topology.kubernetes.io/region")


class NodeFit:
    """Finds the nodes that a pod fits on. If that can't be determined, the pod fits nowhere.

    A nominated pod holds its room against pods of any priority, so that no eviction undoes a preemption.
    """

    def __init__(self, snapshot: ClusterSnapshot, index: NodeIndex) -> None:
        self._snapshot = snapshot
        self._index = index
        self.topology = PodTopology(snapshot.pods, snapshot, index)
        self._nominated = PodTopology(snapshot.nominated, snapshot, index) if snapshot.nominated else None
        self._attachments = AttachedVolumes(snapshot)
        taken = {node: total_of((*node.pods, *node.nominated)) for node in snapshot.nodes}
        self._free = FreeResources(
            snapshot,
            {resource for amounts in (*taken.values(), total_of(snapshot.finished)) for resource in amounts},
            lambda node, resource: node.allocatable.get(resource, 0) - taken[node].get(resource, 0),
        )
        self._ports: dict[int, dict[HostPort, NodeSet]] = defaultdict(lambda: defaultdict(int))
        for node in snapshot.nodes:
            for pod in (*node.pods, *node.nominated):
                self._take_ports(pod, node)
        self._claim_users = Counter((pod.namespace, claim) for pod in snapshot.pods for claim in pod.claims)

    def places(self, pod: PlacedPod, among: NodeSet) -> NodeSet:
        among &= ~self._snapshot.by_name[pod.node].bit & ~self._short_of_resources(pod)
        index, topology = self._index, self.topology
        for allowed in (
            index.matching_affinity_of,
            index.tolerated_by,
            self._with_free_ports,
            self._in_reach_of_volumes,
            self._within_attach_limits,
            topology.within_affinity,
            topology.within_skew,
        ):
            if not among:
                return 0
            among &= allowed(pod)
        if self._nominated:
            among &= ~self._nominated.anti_affinity_conflicts(pod)
        return among & ~topology.anti_affinity_conflicts(pod)

    def reserve(self, pod: PlacedPod, node: NodeInfo | None) -> None:
        """Counts a moved pod on its destination. With no destination, the pod only leaves its node."""
        if node:
            self._free.take(node, pod.requests)
            self._take_ports(pod, node)
            self._attachments.attach(pod, node)
        self.topology.move(pod, node)

    def _within_attach_limits(self, pod: PlacedPod) -> NodeSet:
        return ~self._attachments.over_limit(pod) if pod.claims else self._index.all

    def _short_of_resources(self, pod: PlacedPod) -> NodeSet:
        return self._free.short_of(pod.requests)

    def _take_ports(self, pod: PlacedPod, node: NodeInfo) -> None:
        for port in pod.host_ports:
            self._ports[port.number][port] |= node.bit

    def _with_free_ports(self, pod: PlacedPod) -> NodeSet:
        return ~union(
            nodes
            for port in pod.host_ports
            for other, nodes in self._ports[port.number].items()
            if port.clashes(other)
        )

    def _in_reach_of_volumes(self, pod: PlacedPod) -> NodeSet:
        found = self._index.all
        for name in pod.claims:
            claim = self._snapshot.claims.get((pod.namespace, name))
            volume = self._snapshot.volumes.get(dig(claim, "spec", "volumeName"))
            modes = dig(claim, "spec", "accessModes") or ()
            is_held_here = self._claim_users[pod.namespace, name] > 1 and not any("Many" in m for m in modes)
            if volume is None or is_held_here:
                return 0
            found &= self._index.selected(dig(volume, "spec", "nodeAffinity", "required"))
            for key in _ZONE_LABELS:
                if zones := labels_of(volume).get(key):
                    found &= union(self._index.labelled(key, zone) for zone in zones.split("__"))
        return found
