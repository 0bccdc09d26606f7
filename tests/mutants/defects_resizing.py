"""Defects in counting a pod that is resized in place."""

from mutation import IGNORED_FIELD, MISSED_WAKE_UP, OTHER, around, deafen, mutant, replace, updated

from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.plugins.fit import NodeResourcesFit
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.bundled.scheduler.waking import Waker
from pytest_schedtest.bundled.throttler import amounts as throttler
from pytest_schedtest.kube import pods as arithmetic
from pytest_schedtest.kube.resources import PODS


def without_status(*fields):
    """Makes every component blind to these fields of a container's status."""

    @around(arithmetic, "container_statuses")
    def _(original, pod):
        statuses = original(pod).items()
        return {name: {k: v for k, v in status.items() if k not in fields} for name, status in statuses}


@mutant(
    IGNORED_FIELD,
    "resize-shrinking-pod-keeps-its-room",
    "resize-opposite-directions",
    "resize-restart-mid-resize",
    "resize-victim-counts-at-held-size[shrinking]",
)
def only_the_spec_counts():
    """A pod holds what its spec asks for, whatever it runs with."""
    without_status("resources", "allocatedResources")


@mutant(IGNORED_FIELD, "resize-allocated-size-counts")
def allocated_size_ignored():
    """The size that the kubelet has allocated is not read."""
    without_status("allocatedResources")


@mutant(
    IGNORED_FIELD,
    "resize-grown-pod-counts[requested]",
    "resize-deferred",
)
def only_the_status_counts():
    """A running pod holds what its status shows, whatever it asks for."""
    replace(arithmetic, "is_resize_infeasible", lambda _: True)


@mutant(IGNORED_FIELD, "resize-infeasible", "resize-infeasible-wakes")
def infeasible_resize_counts():
    """A resize that the kubelet has refused for good still takes room."""
    replace(arithmetic, "is_resize_infeasible", lambda _: False)


@mutant(
    OTHER,
    "resize-grown-pod-counts",
    "resize-deferred-goes-first",
    "resize-held-pod-grows",
    "resize-shrunk-pod-is-spared",
    "resize-victim-counts-at-held-size[growing]",
    "resize-waiting-pod-grows",
)
def first_size_kept():
    """A pod is always counted at the size with which it was first seen."""
    first = {}

    @around(Pod, "__init__")
    def _(original, self, obj):
        original(self, obj)
        self.requests = first.setdefault(self.uid, self.requests)


@mutant(OTHER, "resize-deleted-after-resize[grown]")
def growth_never_freed():
    """What a pod has gained by a resize stays taken when the pod goes."""

    @around(Cache, "place")
    def _(original, self, pod, **keywords):
        before = self.pods.get(pod.uid)
        original(self, pod, **keywords)
        if before and pod.node in self.nodes:
            gained = pod.requests.get("cpu", 0) - before.requests.get("cpu", 0)
            arithmetic.add_to(self.nodes[pod.node].used, {"cpu": max(gained, 0)})


@mutant(
    MISSED_WAKE_UP,
    "resize-neighbour-shrinks",
    "resize-shrunk-in-gap",
    "resize-shrinking-allows-preemption",
    "resize-pod-level-requests",
)
def shrinking_unheard():
    """A pod that shrinks wakes nobody."""
    deafen(NodeResourcesFit, PODS, updated)


@mutant(MISSED_WAKE_UP, "resize-waiting-pod-shrinks")
def own_new_size_unheard():
    """A waiting pod is not woken when its requests change."""

    @around(Waker, "on_own_update")
    def _(original, self, entry, pod):
        if entry.pod.requests != pod.requests:
            entry.pod = pod
        original(self, entry, pod)


@mutant(IGNORED_FIELD, "resize-throttle-follows[shrinking]")
def throttler_reads_only_the_spec():
    """A Throttle counts what a pod asks for, whatever it runs with."""

    @around(throttler, "effective_requests")
    def _(original, pod):
        return original({"spec": pod["spec"]})
