"""Defects in how the descheduler chooses the pods to evict."""

from mutation import IGNORED_FIELD, OTHER, around, mutant, nothing, replace

from pytest_schedtest.bundled.descheduler import plan, protection, reading, snapshot
from pytest_schedtest.bundled.descheduler.fit.node_fit import NodeFit
from pytest_schedtest.bundled.descheduler.fit.node_sets import NodeIndex
from pytest_schedtest.bundled.descheduler.fit.topology import PodTopology
from pytest_schedtest.bundled.descheduler.plan import EvictionPlan
from pytest_schedtest.bundled.descheduler.strategies import (
    busy_nodes,
    duplicates,
    ranking,
    spare_nodes,
    topology_spread,
    violations,
)

EVERYWHERE = -1


def without(owner, table, name):
    """That entry of a table of rules never applies."""
    rules = getattr(owner, table)
    assert name in rules
    replace(owner, table, {**rules, name: lambda *_: 0})


def blind_to(resource):
    @around(busy_nodes, "excesses")
    def _(original, node, shares):
        return [name for name in original(node, shares) if name != resource]


def misread_nodes(edit):
    """Calls `edit` on each node of the snapshot."""

    @around(snapshot.NodeInfo, "__init__")
    def _(original, self, obj, index):
        original(self, obj, index)
        edit(self)


@mutant(IGNORED_FIELD, "eviction-busy-node-relieved[memory]")
def busy_memory_ignored():
    """Memory makes no node busy."""
    blind_to("memory")


@mutant(IGNORED_FIELD, "eviction-busy-node-relieved[pod-slots]")
def busy_slots_ignored():
    """The number of pods makes no node busy."""
    blind_to("pods")


@mutant(OTHER, "eviction-threshold")
def busy_at_threshold():
    """A node at its threshold is taken to be above it."""
    around(busy_nodes, "ceiling")(lambda original, *args: original(*args) - 1)


@mutant(OTHER, "eviction-idle-cluster", "eviction-spare-node-untouched")
def every_node_is_a_source():
    """Any node that runs a pod is busy."""
    replace(busy_nodes, "busy_nodes", lambda plan, _: plan.sources)
    replace(busy_nodes, "spare_nodes", lambda plan, _: plan.destinations)
    replace(busy_nodes, "excesses", lambda *_: ["cpu"])
    replace(EvictionPlan, "made_busy_by", lambda *_: 0)


@mutant(OTHER, "eviction-stops-at-threshold")
def relief_never_noticed():
    """A node's load is not worked out again after an eviction."""
    replace(snapshot.ClusterSnapshot, "move", nothing)


@mutant(OTHER, "eviction-needs-a-spare-node[half-full]")
def any_node_is_spare():
    """Every node that is not busy is spare."""
    around(busy_nodes, "spare_nodes")(lambda original, plan, spare: original(plan, dict.fromkeys(spare, 70)))


@mutant(OTHER, "eviction-only-node", "eviction-needs-a-spare-node[full]")
def no_destination_needed():
    """A busy node loses pods whether or not they have anywhere to go."""
    replace(busy_nodes, "spare_nodes", lambda plan, _: plan.destinations)
    replace(EvictionPlan, "made_busy_by", lambda *_: 0)
    replace(NodeFit, "places", lambda _, __, among: among)


@mutant(IGNORED_FIELD, "eviction-needs-a-spare-node[cordoned]", "eviction-node-affinity")
def cordoned_node_is_a_destination():
    """A cordon is not seen."""
    misread_nodes(lambda node: setattr(node, "is_usable", node.is_ready))


@mutant(IGNORED_FIELD, "eviction-needs-a-spare-node[not-ready]")
def unready_node_is_a_destination():
    """A node's Ready condition is not seen."""

    def edit(node):
        node.is_ready, node.is_usable = True, not node.obj["spec"].get("unschedulable")

    misread_nodes(edit)


@mutant(IGNORED_FIELD, "eviction-needs-a-spare-node[tainted]", "eviction-duplicates-need-a-node[tainted]")
def tainted_node_is_a_destination():
    """Other nodes' taints are not seen."""
    replace(NodeIndex, "tolerated_by", lambda self, _: self.all)


@mutant(OTHER, "eviction-finished-pods")
def finished_pods_are_load():
    """Succeeded and Failed pods count towards their node's load."""
    replace(reading, "UNFINISHED", {})
    replace(snapshot, "is_finished", lambda _: False)


@mutant(OTHER, "eviction-fullest-first")
def emptiest_busy_node_first():
    """Busy nodes are taken in the wrong order."""
    around(busy_nodes, "busy_nodes")(lambda original, *args: original(*args)[::-1])


@mutant(IGNORED_FIELD, "eviction-protected-pods[ownerless]")
def ownerless_pod_evicted():
    """A pod that nothing would replace is not protected."""
    without(protection, "OVERRIDABLE", "ownerless")


@mutant(IGNORED_FIELD, "eviction-protected-pods[daemon-set]")
def daemon_evicted():
    """A DaemonSet's pod is not protected."""
    without(protection, "OVERRIDABLE", "daemon")


@mutant(IGNORED_FIELD, "eviction-protected-pods[mirror]")
def mirror_pod_evicted():
    """A mirror pod is not protected."""
    without(protection, "UNCONDITIONAL", "mirror")


@mutant(IGNORED_FIELD, "eviction-protected-pods[static]")
def static_pod_evicted():
    """A static pod is not protected."""
    without(protection, "UNCONDITIONAL", "static")


@mutant(IGNORED_FIELD, "eviction-protected-pods[critical]")
def critical_pod_evicted():
    """A pod of a system priority is not protected."""
    without(protection, "OVERRIDABLE", "priority")


@mutant(IGNORED_FIELD, "eviction-protected-pods[empty-dir]")
def empty_dir_lost():
    """A pod with an emptyDir is not protected."""
    without(protection, "OVERRIDABLE", "emptyDir")


@mutant(IGNORED_FIELD, "eviction-protected-pods[host-path]")
def host_path_lost():
    """A pod with a hostPath is not protected."""
    without(protection, "OVERRIDABLE", "hostPath")


@mutant(IGNORED_FIELD, "eviction-terminating-pod")
def terminating_pod_evicted():
    """A pod's deletion is not seen."""

    @around(snapshot.PlacedPod, "__init__")
    def _(original, self, obj):
        original(self, obj)
        self.terminating = False


@mutant(IGNORED_FIELD, "eviction-sole-replicas")
def sole_replica_evicted():
    """The least number of replicas is read and never used."""
    without(protection, "OVERRIDABLE", "few replicas")


@mutant(IGNORED_FIELD, "eviction-marked-pod")
def evict_annotation_ignored():
    """The annotation lifts no protection."""
    replace(protection, "EVICT", "sched.test/never-set")


@mutant(IGNORED_FIELD, "eviction-namespace-excluded")
def namespaces_ignored():
    """The namespace selector is read and never used."""
    replace(plan, "is_in_scope", lambda *_: True)


@mutant(IGNORED_FIELD, "eviction-lowest-priority-first")
def eviction_order_ignores_priority():
    """Priority plays no part in the ranking."""
    without(ranking, "CRITERIA", "low-priority")


@mutant(IGNORED_FIELD, "eviction-least-disruptive-first[misfit]")
def misfit_not_preferred():
    """A pod that no longer fits its node is ranked like any other."""
    without(ranking, "CRITERIA", "misfit")


@mutant(IGNORED_FIELD, "eviction-least-disruptive-first[with-a-ready-replica]")
def ready_replicas_not_preferred():
    """A workload's only pod is ranked like any other."""
    without(ranking, "CRITERIA", "replicated")


@mutant(OTHER, "eviction-fits-nowhere-else[resources]", "eviction-duplicates-need-a-node[full]")
def full_node_is_a_destination():
    """The fit check leaves out resources."""
    replace(NodeFit, "_short_of_resources", lambda *_: 0)


@mutant(IGNORED_FIELD, "eviction-fits-nowhere-else[node-selector]")
def destination_labels_ignored():
    """The fit check leaves out the pod's node selector."""
    replace(NodeIndex, "matching_affinity_of", lambda self, _: self.all)


@mutant(IGNORED_FIELD, "eviction-fits-nowhere-else[host-port]")
def destination_ports_ignored():
    """The fit check leaves out host ports."""
    replace(NodeFit, "_with_free_ports", lambda *_: EVERYWHERE)


@mutant(IGNORED_FIELD, "eviction-fits-nowhere-else[anti-affinity]")
def destination_neighbours_ignored():
    """The fit check leaves out pod anti-affinity."""
    replace(PodTopology, "anti_affinity_conflicts", lambda *_: 0)


@mutant(IGNORED_FIELD, "eviction-volume-out-of-reach")
def destination_volumes_ignored():
    """The fit check leaves out volumes."""
    replace(NodeFit, "_in_reach_of_volumes", lambda *_: EVERYWHERE)


@mutant(IGNORED_FIELD, "eviction-volume-limit")
def destination_attach_limits_ignored():
    """The fit check leaves out the limits of CSINodes."""
    replace(NodeFit, "_within_attach_limits", lambda *_: EVERYWHERE)


@mutant(IGNORED_FIELD, "eviction-nominated-room")
def destination_nominations_ignored():
    """The fit check leaves out pending pods that are nominated to a node."""
    replace(reading, "nominated_node_of", lambda _: "")


@mutant(OTHER, "eviction-room-promised-once")
def room_promised_twice():
    """Each pod is checked as if it were the only one to move."""
    replace(NodeFit, "reserve", nothing)


@mutant(IGNORED_FIELD, "eviction-node-taints")
def tolerant_pod_evicted():
    """Every pod leaves a tainted node."""
    around(violations, "untolerated")(lambda original, node, _, effects: original(node, (), effects))


@mutant(OTHER, "eviction-duplicates")
def duplicates_share_too_large():
    """A node may keep one pod more than its share."""
    around(duplicates, "fair_share")(lambda original, *args: original(*args) + 1)


@mutant(OTHER, "eviction-duplicates-do-not-shuttle")
def duplicate_goes_anywhere():
    """A duplicate is evicted if it fits on any other node, whatever that has already."""
    around(EvictionPlan, "propose")(
        lambda original, self, pod, _, reason: original(self, pod, EVERYWHERE, reason)
    )


@mutant(OTHER, "eviction-namesakes-are-no-duplicates")
def owners_told_by_name():
    """Owners of one name are one workload, in whichever namespace."""
    replace(snapshot, "workload_of", lambda pod: snapshot.owner_of(pod).get("name", ""))


@mutant(OTHER, "eviction-spare-node-emptied")
def spare_node_is_a_destination():
    """A spare node is emptied into another spare node."""
    replace(spare_nodes, "union", lambda _: 0)


@mutant(OTHER, "eviction-spare-node-emptied")
def node_at_threshold_is_not_spare():
    """A node at its spare threshold is not emptied."""
    around(busy_nodes, "ceiling")(lambda original, *args: original(*args) - 1)


@mutant(IGNORED_FIELD, "eviction-topology-spread")
def max_skew_taken_as_one():
    """Domains are evened out whatever maxSkew allows."""
    replace(topology_spread, "is_skewed", lambda count, least, _: count - least > 1)


@mutant(OTHER, "eviction-topology-spread", "eviction-pod-anti-affinity")
def evicted_neighbour_still_counts():
    """An evicted pod still counts in the topology domain that it left."""
    replace(PodTopology, "move", nothing)
