"""Defects in how the throttler handles reservations, wake-ups, timers, restarts and failed writes."""

import asyncio
from unittest import mock

from mutation import LEAK, MISSED_WAKE_UP, OTHER, around, mutant, nothing, replace

from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.scheduler import Scheduler
from pytest_schedtest.bundled.scheduler.waking import Waker
from pytest_schedtest.bundled.throttler import plugin
from pytest_schedtest.bundled.throttler.amounts import read_amount, verdict_for
from pytest_schedtest.bundled.throttler.plugin import Throttler
from pytest_schedtest.bundled.throttler.state import ThrottleState
from pytest_schedtest.bundled.throttler.status import CLUSTER_THROTTLES, THROTTLES
from pytest_schedtest.bundled.throttler.usage import UsageTracker
from pytest_schedtest.kube.errors import ApiError, ConflictError
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.objects import dig, key_of, labels_of
from pytest_schedtest.kube.resources import NODES, PODS


def wakes_nobody(handler, when):
    """The changes of which `when(old, new)` is true are accounted for, and wake no pod."""

    @around(Throttler, handler)
    def _(original, self, old, new):
        wake = nothing if when(old, new) else UsageTracker._wake_refused  # noqa: SLF001
        with mock.patch.object(UsageTracker, "_wake_refused", wake):
            original(self, old, new)

    # Or the status write that follows would make up for it.
    around(Throttler, "_on_throttle")(
        lambda original, self, old, new: (
            _keep_only(self, new) if old and new and old["spec"] == new["spec"] else original(self, old, new)
        )
    )


def _keep_only(throttler, obj):
    if throttle := throttler.usage.throttles.get(key_of(obj)):
        throttle.obj = obj


def ignore(handler, when):
    around(Throttler, handler)(lambda original, self, old, new: when(old, new) or original(self, old, new))


def misses_relisted_deletions(*resources):
    """The throttler is not told of a deletion that only a new list shows."""
    listing = set()

    @around(Informer, "load")
    async def _(original, self):
        listing.add(self.resource)
        try:
            await original(self)
        finally:
            listing.discard(self.resource)

    handler = "_on_pod" if PODS in resources else "_on_throttle"
    ignore(handler, lambda _, new: new is None and not listing.isdisjoint(resources))


@mutant(OTHER, "throttling-burst", "throttling-held-pod-keeps-share")
def nothing_reserved():
    """A pod counts only once the watch shows it bound."""
    replace(Throttler, "reserve", nothing)


@mutant(
    LEAK,
    "throttling-failed-bind-frees-share",
    "throttling-rejected-pod-frees-share",
    "throttling-bind-retried",
)
def share_never_unreserved():
    """A share stays reserved after its attempt has come to nothing."""

    @around(Throttler, "unreserve")
    def _(_original, self, pod, *__):
        if tracked := self.usage.pods.pop(pod.uid, None):
            self.usage._pod_index.put(pod.uid, ())  # noqa: SLF001
            for throttle in tracked.throttles:
                throttle.pods.discard(tracked)


@mutant(MISSED_WAKE_UP, "throttling-limit-raised", "throttling-selector-changed")
def throttle_update_unheard():
    """A change to a throttle wakes no pod."""
    wakes_nobody("_on_throttle", lambda old, new: old and new)


@mutant(MISSED_WAKE_UP, "throttling-throttle-deleted")
def throttle_deletion_unheard():
    """A throttle's deletion wakes no pod."""
    wakes_nobody("_on_throttle", lambda _, new: new is None)


@mutant(MISSED_WAKE_UP, "throttling-counted-pod-leaves")
def freed_share_unheard():
    """A pod that is deleted or finishes wakes no pod."""
    wakes_nobody("_on_pod", lambda _, new: new is None)


@mutant(MISSED_WAKE_UP, "throttling-namespace-leaves")
def namespace_change_unheard():
    """A change to a namespace wakes no pod."""
    wakes_nobody("_on_namespace", lambda old, new: old and new)


@mutant(MISSED_WAKE_UP, "throttling-waiting-pod-relabelled")
def throttled_pods_labels_unheard():
    """A throttled pod is not woken by a change to its own labels."""

    @around(Waker, "on_own_update")
    def _(original, self, entry, pod):
        if Throttler.name in entry.refused_by:
            entry.pod = pod
        original(self, entry, pod)


@mutant(MISSED_WAKE_UP, "throttling-node-joins")
def once_throttled_deaf_to_nodes():
    """A pod that a throttle has once refused is no longer woken by nodes."""
    throttled = set()

    @around(Throttler, "_explain")
    def _(original, self, pod, verdicts):
        throttled.add(pod.uid)
        return original(self, pod, verdicts)

    @around(Waker, "_may_help")
    def _(original, self, entry, name, resource, *change):
        is_deaf = resource == NODES and entry.pod.uid in throttled
        return not is_deaf and original(self, entry, name, resource, *change)


@mutant(OTHER, "throttling-namespace-joins")
def namespace_labels_read_once():
    """A namespace keeps the labels that it was first seen with."""
    ignore("_on_namespace", lambda old, new: old and new)


@mutant(OTHER, "throttling-namespace-seen-late")
def unknown_namespace_has_no_labels():
    """A namespace that has not been seen yet is taken to have no labels."""

    @around(Throttler, "pre_filter")
    def _(original, self, pod, state):
        self.usage.namespaces.setdefault(pod.namespace, {})
        return original(self, pod, state)


@mutant(OTHER, "throttling-bound-pod-relabelled")
def bound_pods_labels_read_once():
    """A bound pod stays with the throttles that first selected it."""
    ignore("_on_pod", lambda old, new: old and new and labels_of(old) != labels_of(new))


@mutant(OTHER, "throttling-created-after-its-pods")
def earlier_pods_uncounted():
    """A new throttle counts only the pods that come after it."""

    @around(UsageTracker, "_reselect")
    def _(original, self, throttle):
        with mock.patch.object(ThrottleState, "add", nothing):
            original(self, throttle)


@mutant(MISSED_WAKE_UP, "throttling-override-begins", "throttling-override-ends")
def overrides_have_no_timer():
    """A threshold is worked out only when its throttle's spec changes."""

    async def idle(*_):
        pass

    replace(Throttler, "_recalculate", idle)


@mutant(OTHER, "throttling-restart-keeps-limit")
def listed_pods_unthrottled():
    """The pods of the first list are not counted."""
    synced = []
    around(Scheduler, "_sweep")(lambda original, self: synced.append(True) or original(self))
    ignore("_on_pod", lambda *_: not synced)


@mutant(LEAK, "throttling-restart-recounts")
def stored_usage_trusted():
    """What a throttle's status shows at start stays used, whatever has become of its pods."""

    @around(Throttler, "_on_throttle")
    def _(original, self, old, new):
        original(self, old, new)
        if old is None and (used := dig(new, "status", "used")):
            self.usage.throttles[key_of(new)].reserved = read_amount(used)


@mutant(OTHER, "throttling-restart-with-late-list")
def throttles_not_awaited():
    """Scheduling begins before the throttles have been listed."""

    @around(Informer, "__init__")
    def _(original, self, *args, **keywords):
        original(self, *args, **keywords)
        if self.resource in (THROTTLES, CLUSTER_THROTTLES):
            self.synced.set()


@mutant(OTHER, "throttling-restart-keeps-status")
def status_written_before_sync():
    """Statuses are written before the pods have been listed."""
    replace(Handle, "wait_synced", lambda _: asyncio.sleep(0))


@mutant(OTHER, "throttling-status-write-retried")
def failed_status_write_forgotten():
    """A status write that fails is not tried again."""

    @around(plugin, "write_status")
    async def _(original, *args):
        try:
            await original(*args)
        except ConflictError:
            raise
        except ApiError:
            return


@mutant(OTHER, "throttling-slow-status")
def reservation_ends_before_status():
    """Verdicts go by the stored status, and a reservation ends when the pod is seen bound."""

    def verdict(self, amount):
        used = read_amount(dig(self.obj, "status", "used") or {})
        return verdict_for(amount, self.threshold.limit, used, self.reserved, is_cluster=not self.key[0])

    replace(ThrottleState, "verdict", verdict)


@mutant(LEAK, "throttling-pod-gone-in-gap")
def relisted_pod_keeps_share():
    """A pod whose deletion only a new list shows keeps its share."""
    misses_relisted_deletions(PODS)


@mutant(LEAK, "throttling-throttle-gone-in-gap")
def relisted_throttle_stays():
    """A throttle whose deletion only a new list shows stays in force."""
    misses_relisted_deletions(THROTTLES, CLUSTER_THROTTLES)
