"""Defects in calculating a pod's requests, in counting pods on nodes, and in choosing pods to schedule."""

from mutation import IGNORED_FIELD, LEAK, OTHER, around, misread, mutant, replace

from pytest_schedtest.bundled.scheduler import pods, scheduler
from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.plugins.fit import NodeResourcesFit
from pytest_schedtest.bundled.scheduler.plugins.priority_sort import PrioritySort
from pytest_schedtest.bundled.scheduler.pod_status import StatusWriter
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.bundled.scheduler.scheduler import Scheduler
from pytest_schedtest.kube import pods as arithmetic
from pytest_schedtest.kube.objects import dig, name_of


def uncounted(when):
    """A pod takes no room on its node while `when(cache, pod)` is true."""

    @around(Cache, "place")
    def _(original, self, pod, **how):
        if when(self, pod):
            self.remove(pod.uid)
        else:
            original(self, pod, **how)


def unchecked(when):
    """The resources of whose name `when` is true are left out of the check for room."""

    @around(NodeResourcesFit, "_requests_of")
    def _(original, self, pod):
        return {name: amount for name, amount in original(self, pod).items() if not when(name)}


def phase_of(pod):
    return dig(pod.obj, "status", "phase")


@mutant(OTHER, "placement-resource-fit[cpu, memory]")
def exact_fit_refused():
    """A request must be less than what is left, and not equal to it."""

    @around(NodeResourcesFit, "_requests_of")
    def _(original, self, pod):
        return {name: amount + 1 for name, amount in original(self, pod).items()}


@mutant(IGNORED_FIELD, "placement-resource-fit[ephemeral-storage, huge-pages]")
def rarer_resources_ignored():
    """Ephemeral storage and huge pages are not checked."""
    unchecked(lambda name: name.startswith(("ephemeral-storage", "hugepages-")))


@mutant(IGNORED_FIELD, "placement-resource-fit[extended, extended-absent]")
def extended_resources_ignored():
    """Extended resources are not checked."""
    unchecked(lambda name: "/" in name)


@mutant(IGNORED_FIELD, "placement-burst[pod-count]")
def pod_limit_ignored():
    """A node's limit on pods is not checked."""
    unchecked(lambda name: name == "pods")


@mutant(OTHER, "placement-resource-fit[memory-in-decimal]")
def decimal_taken_for_binary():
    """The suffixes G and M are read as Gi and Mi."""

    @around(arithmetic, "milli")
    def _(original, quantity):
        return original(f"{quantity}i" if str(quantity).endswith(("G", "M")) else quantity)


@mutant(OTHER, "placement-asks-for-nothing")
def default_requests_enforced():
    """The requests that are assumed for scoring must fit too."""
    replace(NodeResourcesFit, "_requests_of", lambda _, pod: pod.scored_requests)


@mutant(IGNORED_FIELD, "placement-overhead")
def overhead_ignored():
    """A pod's `overhead` is not read."""
    misread(lambda spec: spec.pop("overhead", None))


@mutant(IGNORED_FIELD, "placement-pod-level-requests")
def pod_level_requests_ignored():
    """A pod's own `resources` is not read."""
    misread(lambda spec: spec.pop("resources", None))


@mutant(IGNORED_FIELD, "placement-pod-arithmetic[containers-add-up]")
def later_containers_ignored():
    """Only a pod's first container is read."""
    misread(lambda spec: spec.update(containers=spec["containers"][:1]))


@mutant(IGNORED_FIELD, "placement-pod-arithmetic[init-containers-run-alone]")
def init_containers_ignored():
    """A pod's `initContainers` is not read."""
    misread(lambda spec: spec.pop("initContainers", None))


@mutant(
    IGNORED_FIELD,
    "placement-pod-arithmetic[sidecars-run-throughout, sidecars-run-beside-later-init-containers]",
)
def sidecars_taken_for_init_containers():
    """An init container's `restartPolicy` is not read."""
    replace(arithmetic, "is_sidecar", lambda _: False)


@mutant(OTHER, "placement-pod-arithmetic[limits-do-not-count]")
def limits_taken_for_requests():
    """A container is charged with its limits."""

    @around(arithmetic, "_requests")
    def _(original, container):
        return original(container) | arithmetic.amounts(dig(container, "resources", "limits"))


@mutant(
    OTHER,
    "placement-occupant-counts[not-yet-started, state-unknown]",
    "placement-burst",
    "placement-anti-affinity-burst",
    "placement-sole-claim",
)
def only_running_pods_counted():
    """A pod counts on its node only while its phase is Running."""
    uncounted(lambda _, pod: phase_of(pod) != "Running")


@mutant(OTHER, "placement-occupant-counts[another-schedulers]")
def foreign_pods_uncounted():
    """The pods of other schedulers take no room."""

    @around(Scheduler, "_on_pod")
    def _(original, self, old, new):
        if (new or old)["spec"]["schedulerName"] in self.profiles:
            original(self, old, new)


@mutant(
    OTHER,
    "placement-occupant-counts[terminating]",
    "requeue-blocker-terminating",
    "preemption-waits-for-victim",
)
def terminating_pods_uncounted():
    """A pod takes no room once its deletion has begun."""
    uncounted(lambda _, pod: pod.terminating)


@mutant(OTHER, "placement-occupant-before-node")
def pods_on_unknown_nodes_dropped():
    """A pod on a node that is not yet known is forgotten."""
    dropped = set()

    def is_dropped(cache, pod):
        dropped.update([pod.uid] if pod.node not in cache.nodes else [])
        return pod.uid in dropped

    uncounted(is_dropped)


@mutant(OTHER, "placement-occupant-outlasts-node")
def pods_go_with_their_node():
    """A deleted node's pods are forgotten."""

    @around(Cache, "set_node")
    def _(original, self, old, new):
        for uid in [] if new else list(self.nodes[name_of(old)].pods):
            self.remove(uid)
        original(self, old, new)


@mutant(LEAK, "placement-finished-pod-frees")
def finished_pods_counted():
    """A pod that has finished keeps its room."""
    replace(scheduler, "UNFINISHED", {})


@mutant(OTHER, "placement-node-closes[cordoned, tainted, unlabelled, shrunk]")
def node_updates_dropped():
    """A node is known as it was when it joined."""

    @around(Cache, "set_node")
    def _(original, self, old, new):
        if not (old and new):
            original(self, old, new)


@mutant(LEAK, "placement-node-closes[deleted]")
def deleted_node_kept():
    """A deleted node stays in the cache for as long as it has pods."""

    @around(Cache, "set_node")
    def _(original, self, old, new):
        if new or not self.nodes[name_of(old)].pods:
            original(self, old, new)


@mutant(IGNORED_FIELD, "placement-other-schedulers-pod[other-name]")
def scheduler_name_ignored():
    """Every waiting pod is taken for the scheduler's own."""

    @around(Scheduler, "_on_pod")
    def _(original, self, old, new):
        self.profiles.setdefault((new or old)["spec"]["schedulerName"], next(iter(self.profiles.values())))
        original(self, old, new)


@mutant(OTHER, "placement-other-schedulers-pod[similar-name]")
def scheduler_name_matched_by_prefix():
    """A pod whose `schedulerName` begins with the scheduler's is taken for its own."""

    @around(Scheduler, "_on_pod")
    def _(original, self, old, new):
        original(self, old, new)
        pod = Pod(new or old)
        for name, profile in self.profiles.items() if new and not pod.node and not pod.terminating else ():
            if pod.spec["schedulerName"].startswith(name):
                self._on_waiting_pod(pod, profile)


@mutant(IGNORED_FIELD, "placement-terminating-pod-left-alone")
def deletion_timestamp_ignored():
    """A pod's `deletionTimestamp` is not read."""
    replace(pods, "is_terminating", lambda _: False)


@mutant(IGNORED_FIELD, "placement-priority-order")
def queue_ignores_priority():
    """Pods are tried in the order in which they were seen."""
    replace(PrioritySort, "queue_sort", lambda _, __, since: (since,))


@mutant(OTHER, "placement-refusal-reason")
def own_refusal_reason():
    """A pod that fits nowhere gets a reason of the scheduler's own."""

    @around(StatusWriter, "report")
    def _(original, self, pod, report):
        original(self, pod, report._replace(reason="NoRoom"))
