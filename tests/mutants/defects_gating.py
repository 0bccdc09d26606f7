"""Defects in handling scheduling gates and pods that wait at Permit."""

from unittest import mock

from mutation import (
    IGNORED_FIELD,
    LEAK,
    MISSED_WAKE_UP,
    OTHER,
    around,
    bar,
    deafen,
    mutant,
    nothing,
    replace,
    unannounced,
)

from pytest_schedtest.bundled.scheduler.attempt import Attempt
from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.interface import Diagnosis, Refusal
from pytest_schedtest.bundled.scheduler.plugins.annotation_permit import WAITING, AnnotationPermit
from pytest_schedtest.bundled.scheduler.plugins.gates import SchedulingGates
from pytest_schedtest.bundled.scheduler.pod_status import StatusUpdate
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.bundled.scheduler.queue import QueueState, SchedulingQueue
from pytest_schedtest.bundled.scheduler.scheduler import Scheduler
from pytest_schedtest.bundled.scheduler.waiting import WaitingPods
from pytest_schedtest.bundled.scheduler.waking import Waker
from pytest_schedtest.kube.objects import annotations_of, is_terminating, uid_of
from pytest_schedtest.kube.pods import gates_of
from pytest_schedtest.kube.resources import NODES, PODS


def on_gated_pod(act):
    """Call `act(scheduler, pod, profile)` for each version of a pod that has gates."""

    @around(Scheduler, "_on_waiting_pod")
    def _(original, self, pod, profile):
        original(self, pod, profile)
        if gates_of(pod.obj):
            act(self, pod, profile)


def gated_in(queue):
    return [entry.pod for entry in queue.entries.values() if gates_of(entry.pod.obj)]


def gate_opener():
    """Returns `open_gates(queue, pods)`, which lets those pods in whatever gates they have."""
    opened = set()

    @around(SchedulingGates, "pre_enqueue")
    def _(original, self, pod):
        return None if pod.uid in opened else original(self, pod)

    def open_gates(queue, pods):
        for pod in pods:
            opened.add(pod.uid)
            queue.wake(pod.uid)

    return open_gates


@mutant(
    IGNORED_FIELD,
    "gating-one-gate",
    "gating-beside-plain-pod",
    "gating-not-reported-unschedulable",
    "gating-deleted-while-gated",
)
def gates_ignored():
    """`schedulingGates` is not read, so that only the API server stops the bind."""
    replace(SchedulingGates, "pre_enqueue", nothing)


@mutant(MISSED_WAKE_UP, "gating-one-gate", "gating-several-gates")
def gate_removal_unheard():
    """A pod is not looked at again when its gates go."""

    @around(Waker, "on_own_update")
    def _(original, self, entry, pod):
        if entry.state is QueueState.GATED:
            entry.pod = pod
        original(self, entry, pod)


@mutant(OTHER, "gating-partial-removal")
def first_gate_removal_frees():
    """The removal of any gate is taken for that of the last."""
    open_gates = gate_opener()

    @around(Waker, "on_own_update")
    def _(original, self, entry, pod):
        has_fewer = len(gates_of(pod.obj)) < len(gates_of(entry.pod.obj))
        original(self, entry, pod)
        open_gates(self._queue, [pod] if has_fewer else [])


@mutant(OTHER, "gating-ungated-alone")
def gate_removal_frees_all():
    """One pod's losing its gates lets in every gated pod."""
    open_gates = gate_opener()

    @around(Waker, "on_own_update")
    def _(original, self, entry, pod):
        is_freed = gates_of(entry.pod.obj) and not gates_of(pod.obj)
        original(self, entry, pod)
        open_gates(self._queue, gated_in(self._queue) if is_freed else [])


@mutant(OTHER, "gating-unrelated-events[node-added, node-relabelled, bound-pod-deleted]")
def cluster_event_opens_gates():
    """A change to a node, or a placed pod's going, moves gated pods to the active queue."""
    open_gates = gate_opener()

    @around(Waker, "changed")
    def _(original, self, resource, old, new):
        original(self, resource, old, new)
        if resource == NODES or (resource == PODS and new is None):
            open_gates(self._queue, gated_in(self._queue))


@mutant(OTHER, "gating-unrelated-events[own-label-changed, own-toleration-added]")
def own_update_opens_gates():
    """Any update to a gated pod moves it to the active queue."""
    open_gates = gate_opener()

    @around(Waker, "on_own_update")
    def _(original, self, entry, pod):
        original(self, entry, pod)
        open_gates(self._queue, [pod] if gates_of(pod.obj) else [])


@mutant(IGNORED_FIELD, "recovery-gates-still-hold")
def listed_gates_ignored():
    """The pods of the first list go to the active queue, gated or not."""
    open_gates = gate_opener()
    on_gated_pod(lambda scheduler, pod, _: open_gates(scheduler.queue, [] if scheduler.synced else [pod]))


@mutant(LEAK, "gating-deleted-while-gated")
def gated_name_remembered():
    """Gated pods are kept by name, and one that is deleted is never struck off."""
    owners = {}

    @around(SchedulingGates, "pre_enqueue")
    def _(original, self, pod):
        if gates_of(pod.obj):
            owners[pod.key] = pod.uid
        return original(self, pod) if owners.get(pod.key, pod.uid) == pod.uid else Refusal("gated")


@mutant(OTHER, "gating-holds-up-nobody")
def gated_pod_blocks_its_namespace():
    """A namespace's pods are taken in strict order of priority, even when the first is gated."""

    @around(SchedulingQueue, "_activate")
    def _(original, self, entry, cause):
        pod = entry.pod
        if any(
            other.namespace == pod.namespace and other.priority > pod.priority for other in gated_in(self)
        ):
            self._park(entry, QueueState.GATED, {SchedulingGates.name}, cause)
        else:
            original(self, entry, cause)


@mutant(IGNORED_FIELD, "gating-narrowed-while-gated")
def gated_spec_frozen():
    """Of the updates to a gated pod's spec, only those to its gates are read."""

    @around(Waker, "on_own_update")
    def _(original, self, entry, pod):
        if entry.state is QueueState.GATED:
            pod = Pod(
                pod.obj | {"spec": entry.pod.spec | {"schedulingGates": pod.spec.get("schedulingGates")}}
            )
        original(self, entry, pod)


@mutant(OTHER, "gating-not-reported-unschedulable")
def gated_pod_reported():
    """A gated pod is reported as unschedulable."""
    on_gated_pod(
        lambda scheduler, pod, _: scheduler.status_writer.report(pod, StatusUpdate("Unschedulable", "gated"))
    )


@mutant(OTHER, "gating-preempts-nothing")
def gated_pod_preempts():
    """Room is made for a pod that is still gated."""

    def make_room(scheduler, pod, profile):
        state = {}
        if isinstance(choice := scheduler.chooser.select(profile, pod, state), Diagnosis):
            profile.post_filter(pod, state, choice)

    on_gated_pod(make_room)


@mutant(LEAK, "gating-reserves-nothing")
def gated_pod_takes_room():
    """Room is set aside for a pod that is still gated."""

    def set_aside(scheduler, pod, profile):
        if isinstance(choice := scheduler.chooser.select(profile, pod, {}), str):
            scheduler.cache.nominate(pod, choice)

    on_gated_pod(set_aside)


@mutant(MISSED_WAKE_UP, "gating-removed-while-unschedulable")
def once_gated_stays_deaf():
    """A pod that was once gated is still passed over when the cluster changes."""
    once_gated = set()
    on_gated_pod(lambda _, pod, __: once_gated.add(pod.uid))

    @around(Waker, "_may_help")
    def _(original, self, entry, *change):
        return entry.pod.uid not in once_gated and original(self, entry, *change)


@mutant(OTHER, "permit-held-until-allowed")
def permit_wait_ignored():
    """A pod that a Permit plugin would hold goes straight on."""

    @around(WaitingPods, "hold")
    def _(original, self, uid, waits):
        verdict = original(self, uid, waits)
        self.end(uid, None)
        return verdict


@mutant(OTHER, "permit-allowed-alone")
def one_answer_allows_all():
    """Allowing one held pod allows every one."""

    @around(WaitingPods, "allow")
    def _(original, self, _uid, plugin):
        for uid in list(self._holds):
            original(self, uid, plugin)


@mutant(OTHER, "permit-capacity-stays-reserved")
def held_pod_uncounted():
    """A pod takes no room while it is held."""

    @around(Attempt, "_reserve")
    def _(original, self, node):
        original(self, node)
        if self._pod.uid in self._context.waker.at_permit:
            self._cache.remove(self._pod.uid)


@mutant(OTHER, "permit-holds-up-nobody")
def held_pod_locks_its_node():
    """No pod is placed on a node while one is held there."""
    locked = set()
    bar(lambda _, node: node in locked)

    @around(Attempt, "_binding_cycle")
    async def _(original, self, verdict):
        locked.update([self.node] if verdict else [])
        await original(self, verdict)
        locked.discard(self.node)


@mutant(MISSED_WAKE_UP, "permit-event-during-wait")
def deaf_while_held():
    """What happens while a pod is held is not kept for it."""
    replace(Waker, "_remember", nothing)


@mutant(MISSED_WAKE_UP, "permit-rejected-pod-returns")
def rejected_pod_never_woken():
    """The Permit plugin subscribes to nothing."""
    deafen(AnnotationPermit, NODES)


@mutant(LEAK, "permit-pod-deleted-while-held")
def deleted_pod_stays_held():
    """A held pod that is deleted keeps its room until its wait times out."""

    @around(Scheduler, "_on_pod")
    def _(original, self, old, new):
        if uid_of(new or old) not in self.waker.at_permit or (new and not is_terminating(new)):
            original(self, old, new)


@mutant(LEAK, "permit-rejection-frees-capacity", "permit-rejected-pod-returns[node-relabelled]")
def rejection_leaks():
    """A rejected pod's room is not given back."""

    @around(Attempt, "_reject")
    def _(original, self, refusal):
        with mock.patch.object(Cache, "remove", nothing):
            original(self, refusal)


@mutant(MISSED_WAKE_UP, "permit-rejection-frees-capacity")
def rejection_unheard():
    """A rejected pod's room is given back, and nobody is woken."""

    @around(Attempt, "_reject")
    def _(original, self, refusal):
        with unannounced():
            original(self, refusal)


@mutant(OTHER, "recovery-killed-while-holding")
def old_mark_taken_for_permission():
    """A pod that is already marked as waiting is taken to have passed Permit."""

    @around(AnnotationPermit, "permit")
    def _(original, self, pod, *rest):
        return None if WAITING in annotations_of(pod.obj) else original(self, pod, *rest)
