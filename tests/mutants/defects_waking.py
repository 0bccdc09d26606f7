"""Defects in waking the pods that wait for free resources or for a node to change."""

from mutation import MISSED_WAKE_UP, added, around, deafen, mutant, replace, unannounced, updated

from pytest_schedtest.bundled.scheduler import scheduler
from pytest_schedtest.bundled.scheduler.plugins.cordon import NodeUnschedulable
from pytest_schedtest.bundled.scheduler.plugins.fit import NodeResourcesFit
from pytest_schedtest.bundled.scheduler.plugins.host_ports import NodePorts
from pytest_schedtest.bundled.scheduler.plugins.node_affinity import NodeAffinity
from pytest_schedtest.bundled.scheduler.plugins.taints import TaintToleration
from pytest_schedtest.bundled.scheduler.queue import NO_NODES, SchedulingQueue
from pytest_schedtest.bundled.scheduler.waking import Waker
from pytest_schedtest.kube.objects import dig, labels_of, name_of
from pytest_schedtest.kube.pods import allocatable_of, is_finished
from pytest_schedtest.kube.resources import NODES, PODS


def taint_keys(node):
    return [taint["key"] for taint in node["spec"].get("taints") or ()]


@mutant(
    MISSED_WAKE_UP,
    "requeue-blocker-deleted[cpu]",
    "requeue-blocker-terminating",
    "requeue-obstacles-differ-by-node[second-node]",
)
def freed_room_unheard():
    """A pod's going wakes no pod that lacks room."""
    deafen(NodeResourcesFit, PODS)


@mutant(MISSED_WAKE_UP, "requeue-blocker-deleted[memory, extended, pod-count]")
def only_freed_cpu_heard():
    """A pod's going is taken to help only if it had asked for CPU."""
    deafen(NodeResourcesFit, PODS, lambda _, old, __: old and "cpu" not in old.requests)


@mutant(MISSED_WAKE_UP, "requeue-blocker-of-any-shape-deleted[init-container, sidecar, overhead]")
def only_freed_containers_heard():
    """A pod's going is taken to help only if its ordinary containers had requests."""

    def asked_nothing(_pod, old, _new):
        return old and not any(dig(each, "resources", "requests") for each in old.spec["containers"])

    deafen(NodeResourcesFit, PODS, asked_nothing)


@mutant(MISSED_WAKE_UP, "requeue-blocker-of-any-shape-deleted[other-scheduler]")
def foreign_pods_going_unheard():
    """The going of another scheduler's pod wakes nobody."""
    deafen(
        NodeResourcesFit,
        PODS,
        lambda pod, old, _: old and old.spec["schedulerName"] != pod.spec["schedulerName"],
    )


@mutant(MISSED_WAKE_UP, "requeue-blocker-elsewhere-deleted")
def room_freed_in_other_namespace_unheard():
    """A pod's going wakes only pods of its own namespace."""
    deafen(NodeResourcesFit, PODS, lambda pod, old, _: old and old.namespace != pod.namespace)


@mutant(MISSED_WAKE_UP, "requeue-blocker-released")
def only_termination_heard():
    """Pods are woken by the update that announces a deletion, and not by the deletion."""
    replace(NodeResourcesFit, "frees_room", lambda _self, _pod, _old, new: bool(new and new.terminating))


@mutant(MISSED_WAKE_UP, "requeue-host-port-freed[deleted]")
def freed_port_unheard():
    """A pod's going wakes no pod that waits for its host port."""
    deafen(NodePorts, PODS)


@mutant(
    MISSED_WAKE_UP,
    "requeue-blocker-finished",
    "requeue-host-port-freed[finished]",
    "requeue-anti-affinity-lifted[enemy-finished]",
    "requeue-last-peer-gone[finished]",
    "requeue-repelling-pod-gone[guard-finished]",
    "requeue-skew-lowered-by-pod[counted-pod-finished]",
    "requeue-sole-claim-freed[finished]",
    "requeue-volume-limit-lifted[user-finished]",
    "recovery-watch-lost[pods-expired-blocker-finished]",
)
def finishing_unheard():
    """A pod that finishes gives up its share, and wakes nobody."""
    replace(scheduler, "UNFINISHED", {})

    @around(scheduler.Scheduler, "_on_pod")
    def _(original, self, old, new):
        if new and is_finished(new):
            with unannounced():
                original(self, new, None)
        else:
            original(self, old, new)


@mutant(MISSED_WAKE_UP, "requeue-node-added", "recovery-watch-lags")
def new_node_unheard():
    """A node's joining wakes no pod that lacked room, a toleration, a label or a port."""
    for plugin in (NodeResourcesFit, TaintToleration, NodeAffinity, NodePorts):
        deafen(plugin, NODES, added)


@mutant(
    MISSED_WAKE_UP,
    "requeue-affinity-met[free-node-joins]",
    "requeue-anti-affinity-lifted[free-node-joins, free-node-joins-without-key]",
    "requeue-skew-lowered-by-node[free-node-joins]",
)
def new_node_unheard_by_all():
    """A node's joining wakes no pod that any plugin refused."""

    @around(Waker, "_may_help")
    def _(original, self, entry, plugin, resource, old, new):
        return not (resource == NODES and old is None) and original(self, entry, plugin, resource, old, new)


@mutant(MISSED_WAKE_UP, "requeue-node-joins-cordoned-cluster")
def new_node_unheard_by_cordon():
    """A pod that only cordons kept out waits for an uncordoning, and not for a new node."""
    deafen(NodeUnschedulable, NODES, added)


@mutant(MISSED_WAKE_UP, "requeue-first-node-joins")
def first_node_unheard():
    """A pod that no plugin refused, since there was no node, waits for nothing."""

    @around(SchedulingQueue, "also_refused_by")
    def _(original, self, entry, plugin):
        if plugin != NO_NODES:
            original(self, entry, plugin)


@mutant(MISSED_WAKE_UP, "requeue-node-replaced")
def returning_node_unheard():
    """A node with the name of a deleted one is not taken for new."""
    departed = set()

    def has_returned(_pod, old, new):
        if new is None:
            departed.add(name_of(old))
        return old is None and name_of(new) in departed

    deafen(NodeResourcesFit, NODES, has_returned)


@mutant(
    MISSED_WAKE_UP,
    "requeue-node-grown[cpu, memory]",
    "requeue-pinned-node-grown",
    "preemption-becomes-possible[node-grown]",
)
def growth_unheard():
    """A rise in a node's allocatable wakes nobody."""
    deafen(NodeResourcesFit, NODES, updated)


@mutant(
    MISSED_WAKE_UP,
    "requeue-node-grown[ephemeral-storage, extended, extended-appears]",
    "requeue-pod-limit-raised",
)
def only_cpu_and_memory_growth_heard():
    """Only CPU and memory are compared when a node is updated."""

    def looks_the_same(_pod, old, new):
        before, now = allocatable_of(old or {}), allocatable_of(new or {})
        return all(before.get(name) == now.get(name) for name in ("cpu", "memory"))

    deafen(NodeResourcesFit, NODES, looks_the_same)


@mutant(
    MISSED_WAKE_UP,
    "requeue-node-relabelled[label-added]",
    "requeue-node-affinity-met[exists, does-not-exist]",
)
def relabelling_unheard():
    """A change to a node's labels wakes no pod that selects nodes."""
    deafen(NodeAffinity, NODES, updated)


@mutant(
    MISSED_WAKE_UP,
    "requeue-node-relabelled[label-changed]",
    "requeue-node-affinity-met[in, not-in, greater-than]",
)
def new_label_value_unheard():
    """Only the keys of a node's labels are compared."""
    deafen(NodeAffinity, NODES, lambda _, old, new: old and new and {*labels_of(old)} == {*labels_of(new)})


@mutant(MISSED_WAKE_UP, "requeue-node-uncordoned")
def uncordoning_unheard():
    """Uncordoning a node wakes nobody."""
    deafen(NodeUnschedulable, NODES, updated)


@mutant(
    MISSED_WAKE_UP,
    "requeue-taint-lifted[removed, no-execute-removed]",
    "requeue-two-obstacles[room-first]",
    "requeue-only-the-freed-pod",
    "preemption-becomes-possible[taint-removed]",
)
def untainting_unheard():
    """A change to a node's taints wakes nobody."""
    deafen(TaintToleration, NODES, updated)


@mutant(MISSED_WAKE_UP, "requeue-taint-lifted[one-of-two-removed, value-changed, softened]")
def only_last_taint_heard():
    """A change to a node's taints is taken to help only if it leaves none."""
    deafen(TaintToleration, NODES, lambda _, old, new: old and new and taint_keys(new))


@mutant(MISSED_WAKE_UP, "requeue-one-update-two-changes[needs-the-taint-gone]")
def labels_hide_taints():
    """An update to both labels and taints is reported as one to labels."""
    deafen(TaintToleration, NODES, lambda _, old, new: old and new and labels_of(old) != labels_of(new))


@mutant(MISSED_WAKE_UP, "requeue-one-update-two-changes[needs-the-label]")
def taints_hide_labels():
    """An update to both labels and taints is reported as one to taints."""
    deafen(NodeAffinity, NODES, lambda _, old, new: old and new and taint_keys(old) != taint_keys(new))
