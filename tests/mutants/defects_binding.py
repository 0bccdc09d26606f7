"""Defects in binding pods, and in handling a bind that fails."""

# ruff: noqa: SLF001

import asyncio

from mutation import (
    IGNORED_FIELD,
    LEAK,
    MISSED_WAKE_UP,
    OTHER,
    around,
    bar,
    leak,
    mutant,
    replace,
    unannounced,
)

from pytest_schedtest.bundled.scheduler.attempt import Attempt
from pytest_schedtest.bundled.scheduler.node_choice import NodeChooser
from pytest_schedtest.bundled.scheduler.plugins.binder import DefaultBinder
from pytest_schedtest.bundled.scheduler.queue import QueueState, SchedulingQueue
from pytest_schedtest.bundled.scheduler.scheduler import Scheduler
from pytest_schedtest.bundled.scheduler.waking import Waker
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import ApiError, KubeError


def give_up(when):
    """A pod is dropped from the queue after an error of which `when(error, attempts)` is true."""

    @around(Attempt, "_fail")
    def _(original, self, error):
        if when(error, self._entry.attempts):
            self._entry.state = QueueState.GONE
        original(self, error)


def unreserve(attempt):
    cache = attempt._cache
    if attempt._pod.uid in cache.reserved:
        cache.remove(attempt._pod.uid)


def let_binds_run_on():
    """A bind that has begun is seen through, as most schedulers do. That is no defect."""

    @around(Attempt, "on_bound_or_deleted")
    def _(original, self, node):
        if not self._binding:
            original(self, node)


def repeat_binds_in_place():
    """A bind is sent up to four times while it meets a 500 or 503, as in Kubernetes 1.37. That is no defect.

    It hides a defect in putting the pod back in the queue from a scenario that fails a bind only that way.
    """

    @around(DefaultBinder, "bind")
    async def _(original, *arguments):
        for _ in range(3):
            try:
                return await original(*arguments)
            except ApiError as error:
                if error.status not in (500, 503):
                    raise
        return await original(*arguments)


@mutant(MISSED_WAKE_UP, "bind-retried-after-error[server-error, unavailable, timeout]")
def server_error_is_final():
    """A pod whose bind meets a 5xx is not tried again."""
    give_up(lambda error, _: isinstance(error, ApiError) and error.status >= 500)


@mutant(MISSED_WAKE_UP, "bind-retried-after-error[too-many-requests, conflict, forbidden]")
def client_error_is_final():
    """A pod whose bind meets a 4xx is not tried again."""
    give_up(lambda error, _: isinstance(error, ApiError) and error.status < 500)


@mutant(MISSED_WAKE_UP, "bind-retried-after-several-errors[server-error]")
def repeated_bind_is_final():
    """A pod is dropped once its bind has been repeated in vain."""
    repeat_binds_in_place()
    give_up(lambda error, _: isinstance(error, ApiError) and error.status in (500, 503))


@mutant(MISSED_WAKE_UP, "bind-retried-after-several-errors[timeout]")
def five_binds_at_most():
    """A pod is dropped after five attempts that end in a failed bind."""
    repeat_binds_in_place()
    give_up(lambda _, attempts: attempts >= 5)


@mutant(MISSED_WAKE_UP, "bind-retried-without-echo")
def retry_needs_echo():
    """After a failed bind, a pod is queued again only by the watch event for its new status."""
    repeat_binds_in_place()

    @around(SchedulingQueue, "failed")
    def _(_original, self, entry):
        self.refused(entry, {"Echo"})

    @around(Waker, "on_own_update")
    def _(original, self, entry, pod):
        original(self, entry, pod)
        if "Echo" in entry.refused_by:
            self._queue.wake(pod.uid)


@mutant(OTHER, "bind-retries-are-paced")
def no_back_off():
    """A failed bind is sent again at once."""

    @around(DefaultBinder, "bind")
    async def _(original, *arguments):
        while True:
            try:
                return await original(*arguments)
            except ApiError as error:
                if error.status < 500:
                    raise


@mutant(OTHER, "bind-not-repeated-after-success")
def bound_again_after_retry():
    """A bind that failed stays on the list of retries after one has succeeded."""
    failed = set()

    @around(DefaultBinder, "bind")
    async def _(original, self, pod, *rest):
        try:
            await original(self, pod, *rest)
        except KubeError:
            failed.add(pod.uid)
            raise
        return pod.uid not in failed or await original(self, pod, *rest)


@mutant(LEAK, "bind-failure-leaks-nothing")
def failed_bind_leaks():
    """The room that was reserved for a bind that fails is not given back."""

    @around(DefaultBinder, "bind")
    async def _(original, self, pod, state, node):
        try:
            return await original(self, pod, state, node)
        except KubeError:
            leak(self.handle.cache, pod, node)
            raise


@mutant(MISSED_WAKE_UP, "bind-failure-wakes-rival")
def failed_bind_unheard():
    """A failed bind's room is given back, and nobody is woken."""
    repeat_binds_in_place()

    @around(Attempt, "_fail")
    def _(original, self, error):
        with unannounced():
            original(self, error)


@mutant(LEAK, "bind-reply-lost")
def unconfirmed_bind_leaks():
    """A bind that reports an error and took effect leaves its reservation beside the bound pod."""

    @around(Attempt, "_read_node")
    async def _(original, self):
        if node := await original(self):
            leak(self._cache, self._pod, node)
        return node


@mutant(OTHER, "bind-reply-lost-with-rival")
def error_taken_for_no_effect():
    """A bind that reports an error gives its room back at once, though it may have taken effect."""

    async def assume_unbound(_):
        return ""

    replace(Attempt, "_read_node", assume_unbound)


@mutant(
    OTHER,
    "bind-slow-bind-keeps-its-room",
    "placement-burst",
    "placement-anti-affinity-burst",
    "placement-sole-claim",
)
def binding_pod_uncounted():
    """A pod takes no room from when its bind is sent until the watch shows it bound."""

    @around(Attempt, "_bind")
    async def _(original, self):
        unreserve(self)
        await original(self)


@mutant(OTHER, "bind-counted-before-it-is-seen")
def reservation_ends_with_the_reply():
    """A pod takes no room from when its bind is answered until the watch shows it bound."""

    @around(Attempt, "_bind")
    async def _(original, self):
        await original(self)
        unreserve(self)


@mutant(OTHER, "bind-slow-bind-holds-up-nobody")
def one_bind_at_a_time():
    """Each bind waits for the one before."""
    turn = asyncio.Lock()

    @around(DefaultBinder, "bind")
    async def _(original, *arguments):
        async with turn:
            return await original(*arguments)


@mutant(OTHER, "bind-failure-holds-up-nobody")
def failing_bind_keeps_its_turn():
    """No other pod's bind is sent until the one that failed has succeeded."""
    turn = asyncio.Condition()
    failing = set()

    @around(DefaultBinder, "bind")
    async def _(original, self, pod, *rest):
        async with turn:
            await turn.wait_for(lambda: failing <= {pod.uid})
            failing.add(pod.uid)
            await original(self, pod, *rest)
            failing.clear()
            turn.notify_all()
        return True


@mutant(LEAK, "gating-plain-pods-bind")
def node_lock_never_released():
    """A node is locked for a bind, and stays locked."""
    locked = set()
    bar(lambda _, node: node in locked or locked.add(node))


@mutant(LEAK, "bind-deleted-while-binding")
def deleted_pod_keeps_room_until_reply():
    """A pod that is deleted during its bind keeps its room until the bind is answered."""

    @around(Scheduler, "_on_pod")
    def _(original, self, old, new):
        attempt = old and self.attempts.get(old["metadata"]["uid"])
        if attempt and attempt._binding and (new is None or "deletionTimestamp" in new["metadata"]):
            attempt._task.add_done_callback(lambda _: original(self, old, new))
        else:
            original(self, old, new)


@mutant(LEAK, "bind-pod-deleted-mid-bind")
def deletion_mid_bind_leaks():
    """A pod that is deleted during its bind leaves its reservation behind."""

    @around(Attempt, "on_bound_or_deleted")
    def _(original, self, node):
        if self._binding and not node:
            leak(self._cache, self._pod, self.node)
        original(self, node)


@mutant(IGNORED_FIELD, "bind-pod-recreated-mid-bind")
def binding_without_uid():
    """A Binding names its pod by name alone."""
    let_binds_run_on()

    @around(Client, "call")
    def _(original, self, method, path, body=None, **options):
        if path.endswith("/binding"):
            del body["metadata"]["uid"]
        return original(self, method, path, body, **options)


@mutant(LEAK, "bind-successor-bound-mid-bind")
def binds_tracked_by_name():
    """A new pod is taken for the namesake whose bind is under way, and is not queued."""
    binding = set()

    @around(DefaultBinder, "bind")
    async def _(original, self, pod, *rest):
        binding.add(pod.key)
        await original(self, pod, *rest)
        binding.discard(pod.key)
        return True

    @around(SchedulingQueue, "add")
    def _(original, self, pod, profile):
        if pod.key not in binding:
            original(self, pod, profile)


@mutant(OTHER, "bind-node-deleted-mid-bind", "permit-node-deleted-while-held")
def first_choice_is_final():
    """A pod that is tried again goes to the node that was chosen before, unchecked."""
    repeat_binds_in_place()
    chosen = {}

    @around(NodeChooser, "select")
    def _(original, self, profile, pod, state):
        choice = chosen.get(pod.uid) or original(self, profile, pod, state)
        if isinstance(choice, str):
            chosen[pod.uid] = choice
        return choice


@mutant(OTHER, "bind-late-status-write")
def status_written_blindly():
    """PodScheduled=False is written with no resource version."""
    repeat_binds_in_place()

    @around(Client, "patch")
    def _(original, self, resource, key, patch, **options):
        if options.get("subresource") == "status":
            patch["metadata"].pop("resourceVersion", None)
        return original(self, resource, key, patch, **options)


@mutant(OTHER, "bind-error-is-no-refusal")
def bind_error_reported_as_refusal():
    """A pod whose bind fails is given the reason Unschedulable."""
    repeat_binds_in_place()

    @around(Attempt, "_report")
    def _(original, self, report):
        original(self, report._replace(reason="Unschedulable"))
