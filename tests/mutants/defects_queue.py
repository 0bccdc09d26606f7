"""Defects in how the scheduling queue stores pods, and in which pods it wakes."""

from unittest import mock

from mutation import MISSED_WAKE_UP, OTHER, around, deafen, mutant

from pytest_schedtest.bundled.scheduler.interface import SchedulingError
from pytest_schedtest.bundled.scheduler.node_choice import NodeChooser
from pytest_schedtest.bundled.scheduler.plugins.prerequisite import PREREQUISITES, Prerequisite
from pytest_schedtest.bundled.scheduler.pod_status import StatusWriter
from pytest_schedtest.bundled.scheduler.queue import SchedulingQueue
from pytest_schedtest.bundled.scheduler.waking import Waker
from pytest_schedtest.kube.objects import name_of
from pytest_schedtest.kube.resources import NODES, PODS


def miss_own_update(field_of):
    """A waiting pod's new version is stored, but a change to that field does not wake it."""

    @around(Waker, "on_own_update")
    def _(original, self, entry, pod):
        if field_of(entry.pod) != field_of(pod):
            entry.pod = pod
        original(self, entry, pod)


@mutant(MISSED_WAKE_UP, "requeue-node-joins-unready", "requeue-node-joins-tainted")
def closed_node_forgotten():
    """A node that joins closed is passed over, and its opening wakes only pods that it had refused."""

    @around(Waker, "_node_may_fit")
    def _(_original, self, entry, _plugin, resource, new):
        node = self._cache.nodes[name_of(new)] if resource == NODES and new else None
        return not (node and entry.profile.unresolvable_refusal(entry.pod, node))


@mutant(MISSED_WAKE_UP, "requeue-obstacles-differ-by-node[first-node]")
def one_obstacle_remembered():
    """A pod waits on just one of the plugins that refused it."""

    @around(SchedulingQueue, "refused")
    def _(original, self, entry, plugins):
        original(self, entry, set(sorted(plugins)[:1]))


@mutant(MISSED_WAKE_UP, "requeue-loser-waits-again", "requeue-two-obstacles[taint-first]")
def woken_only_once():
    """A pod that is refused a second time is not put back among those that wait."""

    @around(SchedulingQueue, "refused")
    def _(original, self, entry, plugins):
        if entry.attempts < 2:
            original(self, entry, plugins)


@mutant(MISSED_WAKE_UP, "requeue-wakes-every-pod")
def one_pod_woken():
    """A change wakes the first pod that it helps, and no other."""

    @around(Waker, "changed")
    def _(original, self, *change):
        with mock.patch.object(self._queue, "wake") as wake:
            original(self, *change)
        for call in wake.call_args_list[:1]:
            self._queue.wake(*call.args)


@mutant(MISSED_WAKE_UP, "requeue-event-mid-attempt")
def deaf_while_reporting():
    """A pod is in no queue while its refusal is being written, so it misses what happens meanwhile."""
    absent = set()

    @around(StatusWriter, "_patch")
    async def _(original, self, pod, *rest):
        absent.add(pod.uid)
        try:
            return await original(self, pod, *rest)
        finally:
            absent.discard(pod.uid)

    @around(SchedulingQueue, "wake")
    def _(original, self, uid, *cause):
        if uid not in absent:
            original(self, uid, *cause)


@mutant(MISSED_WAKE_UP, "requeue-toleration-added")
def own_toleration_unheard():
    """A pod that gains a toleration is not tried again."""
    miss_own_update(lambda pod: pod.tolerations)


@mutant(MISSED_WAKE_UP, "requeue-own-labels-changed")
def own_labels_unheard():
    """A pod whose labels change is not tried again."""
    miss_own_update(lambda pod: pod.labels)


@mutant(MISSED_WAKE_UP, "requeue-own-request-lowered")
def own_resize_unheard():
    """A pod that is resized is not tried again."""
    miss_own_update(lambda pod: pod.requests)


@mutant(MISSED_WAKE_UP, "requeue-custom-resource-created")
def custom_resource_unheard():
    """A plugin does not subscribe to the custom resource that it waits for."""
    deafen(Prerequisite, PREREQUISITES)


@mutant(
    OTHER,
    "requeue-heartbeat-wakes-nobody",
    "requeue-only-the-freed-pod-tried[beside-a-large-pod, beside-a-missing-claim]",
)
def node_update_wakes_all():
    """Any update to a node wakes every pod."""

    @around(Waker, "changed")
    def _(original, self, resource, old, new):
        original(self, resource, old, new)
        for uid in list(self._queue.entries) if resource == NODES and old and new else ():
            self._queue.wake(uid)


@mutant(OTHER, "requeue-only-the-freed-pod-tried[alone]")
def woken_before_the_cache_knows():
    """A pod is woken before the cache has the change, so that its next attempt is wasted."""
    attempts = []

    @around(NodeChooser, "select")
    def _(original, self, profile, pod, state):
        attempts.append(pod.uid)
        if attempts.count(pod.uid) == 2:
            raise SchedulingError("the snapshot is out of date")
        return original(self, profile, pod, state)


@mutant(OTHER, "requeue-change-falls-short[too-little-cpu-added, small-pod-deleted, other-taint]")
def wake_up_taken_for_proof():
    """A refused pod goes unchecked to a node that is updated or loses a pod."""
    offers = {}

    @around(Waker, "changed")
    def _(original, self, resource, old, new):
        if old and (new if resource == NODES else resource == PODS and not new):
            for uid in [uid for uid, entry in self._queue.entries.items() if entry.refused_by]:
                offers[uid] = name_of(new) if new else old.node
                self._queue.wake(uid)
        original(self, resource, old, new)

    @around(NodeChooser, "select")
    def _(original, self, profile, pod, state):
        return offers.pop(pod.uid, None) or original(self, profile, pod, state)
