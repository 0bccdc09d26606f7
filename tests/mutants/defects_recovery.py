"""Defects in start-up, in recovering from API server faults, and in leader election."""

import asyncio
from unittest import mock

from mutation import LEAK, MISSED_WAKE_UP, OTHER, around, leak, mutant, nothing

from pytest_schedtest.bundled.election import LeaderElector
from pytest_schedtest.bundled.scheduler.plugins.binder import DefaultBinder
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.bundled.scheduler.scheduler import Scheduler
from pytest_schedtest.bundled.scheduler.waking import Waker
from pytest_schedtest.bundled.throttler.plugin import Throttler
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.objects import annotations_of, condition_of, key_of, uid_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import NAMESPACES, PODS

ASSUMED = "sched.test/assumed"


def skip_at_start(when):
    """The pods of the first list of which `when` is true are not taken in."""

    @around(Scheduler, "_on_pod")
    def _(original, self, old, new):
        if self.synced or old or not when(new):
            original(self, old, new)


def note_binds():
    """Each pod is annotated before its bind, as some schedulers do. That is no defect."""

    @around(DefaultBinder, "bind")
    async def _(original, self, pod, state, node):
        await self.handle.client.patch(PODS, pod.key, {"metadata": {"annotations": {ASSUMED: node}}})
        return await original(self, pod, state, node)


async def for_ever():
    await asyncio.Event().wait()


@mutant(OTHER, "recovery-bound-pods-count")
def listed_bound_pods_uncounted():
    """The pods that were bound before the scheduler started take no room."""
    skip_at_start(node_of)


@mutant(MISSED_WAKE_UP, "recovery-work-done-while-stopped[gate-removed, blocker-deleted]")
def listed_refusals_believed():
    """A pod that is found with PodScheduled=False is not tried."""
    skip_at_start(lambda pod: condition_of(pod, "PodScheduled").get("status") == "False")


@mutant(MISSED_WAKE_UP, "recovery-killed-mid-bind[bind-never-landed]")
def noted_bind_believed():
    """A waiting pod that is found with the note of a bind is taken to be on its way."""
    note_binds()
    skip_at_start(lambda pod: ASSUMED in annotations_of(pod) and not node_of(pod))


@mutant(LEAK, "recovery-killed-mid-bind[bind-landed]")
def noted_bind_counted_twice():
    """A bound pod that is found with the note of its bind counts for both."""
    note_binds()

    @around(Scheduler, "_on_pod")
    def _(original, self, old, new):
        if not self.synced and not old and node_of(new) and ASSUMED in annotations_of(new):
            leak(self.cache, Pod(new), node_of(new))
        original(self, old, new)


@mutant(LEAK, "recovery-finished-pods-do-not-count")
def listed_finished_pods_counted():
    """The watch leaves out finished pods, and the list does not."""

    @around(Client, "read_all")
    def _(original, self, resource, *, params):
        return original(self, resource, params=None if resource == PODS else params)


@mutant(OTHER, "recovery-first-list-delayed[pods]")
def scheduling_begins_mid_list():
    """Scheduling begins once the first pods of the list are in, while the rest are still being applied."""

    @around(Scheduler, "_on_pod")
    def _(original, self, old, new):
        if not self.synced and not old and node_of(new):
            asyncio.get_running_loop().call_later(0.2, original, self, old, new)
        else:
            original(self, old, new)


@mutant(OTHER, "recovery-first-list-delayed[nodes]")
def pods_listed_before_nodes_dropped():
    """The bound pods of a first list that comes before that of nodes are forgotten."""

    @around(Scheduler, "_on_pod")
    def _(original, self, old, new):
        if self.synced or old or not node_of(new) or node_of(new) in self.cache.nodes:
            original(self, old, new)


@mutant(OTHER, "recovery-namespace-list-delayed")
def namespaces_not_awaited():
    """Scheduling begins without the first list of namespaces."""

    @around(Throttler, "pre_filter")  # It would keep the pod out until its namespace is known.
    def _(original, self, pod, state):
        return original(self, pod, state) if pod.namespace in self.usage.namespaces else None

    @around(Informer, "run")
    async def _(original, self):
        if self.resource == NAMESPACES:
            self.synced.set()
        await original(self)


@mutant(MISSED_WAKE_UP, "recovery-first-list-fails[nodes]")
def failed_read_is_final():
    """An informer whose list or watch meets a 503 stops."""

    @around(Informer, "_report")
    def _(original, self, error):
        if isinstance(error, ApiError) and error.status == 503:
            self.synced.set()
            raise asyncio.CancelledError
        original(self, error)


@mutant(MISSED_WAKE_UP, "recovery-api-outage", "recovery-first-list-fails")
def outage_skipped():
    """After a read has met a 503, the informer watches from the present and applies no new list."""
    interrupted = set()

    @around(Informer, "_report")
    def _(original, self, error):
        if isinstance(error, ApiError) and error.status == 503:
            interrupted.add(self)
        original(self, error)

    @around(Informer, "load")
    async def _(original, self):
        if self not in interrupted:
            await original(self)
            return
        _, self._since = await self._client.read_all(self.resource, params=self._params)
        interrupted.remove(self)
        self.synced.set()


@mutant(MISSED_WAKE_UP, "recovery-watch-lost[pods-cut, nodes-cut]")
def watch_resumed_from_now():
    """A watch that ends is opened again from the present, and not from where it was."""

    @around(Informer, "_watch")
    async def _(original, self):
        try:
            await original(self)
        finally:
            _, self._since = await self._client.read_all(self.resource, params=self._params)


@mutant(LEAK, "recovery-watch-lost[pods-expired]", "recovery-node-gone-in-gap")
def relist_drops_deletions():
    """An object that a new list lacks is kept."""

    @around(Informer, "load")
    async def _(original, self):
        self.objects.clear()
        await original(self)


@mutant(MISSED_WAKE_UP, "recovery-watch-lost[nodes-expired, nodes-expired-node-grown]")
def relist_unheard():
    """What a new list shows reaches the cache, and wakes nobody."""

    @around(Informer, "load")
    async def _(original, self):
        handler = self._handler

        def handle_quietly(old, new):
            with mock.patch.object(Waker, "changed", nothing):
                handler(old, new)

        with mock.patch.object(self, "_handler", handle_quietly):
            await original(self)


@mutant(LEAK, "recovery-bound-name-reused-in-gap", "recovery-waiting-name-reused-in-gap[of-a-bound-pod]")
def replaced_pod_never_removed():
    """A name that returns with another UID is an addition, with no deletion before it."""

    @around(Informer, "_store")
    def _(original, self, obj):
        if uid_of(self.objects.get(key_of(obj), obj)) != uid_of(obj):
            del self.objects[key_of(obj)]
        original(self, obj)


@mutant(MISSED_WAKE_UP, "recovery-namesake-on-same-node")
def replacement_wakes_nobody():
    """A pod that a namesake replaces leaves the cache, but wakes no pod that it kept out."""

    @around(Informer, "_store")
    def _(original, self, obj):
        if uid_of(self.objects.get(key_of(obj), obj)) != uid_of(obj):
            with mock.patch.object(Waker, "changed"):
                original(self, obj)
        else:
            original(self, obj)


@mutant(MISSED_WAKE_UP, "recovery-waiting-name-reused-in-gap")
def namesake_taken_for_known():
    """A name that returns with another UID is taken for the object that is already known."""

    @around(Informer, "_store")
    def _(original, self, obj):
        if uid_of(self.objects.get(key_of(obj), obj)) == uid_of(obj):
            original(self, obj)


@mutant(OTHER, "recovery-deposed-leader-stops")
def deposed_leader_goes_on():
    """A leader that has lost its Lease goes on scheduling."""

    @around(LeaderElector, "_renew")
    async def _(original, self, renewed):
        await original(self, renewed)
        await for_ever()


@mutant(OTHER, "recovery-leader-failover")
def standby_schedules():
    """Scheduling does not wait for the election."""

    @around(LeaderElector, "run")
    async def _(original, self, work):
        await asyncio.gather(original(self, for_ever), work())
