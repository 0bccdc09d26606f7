"""Canaries: pods that fit on no node. A scheduler that marks one unschedulable has seen earlier changes."""

import time
from collections import deque
from collections.abc import Awaitable, Callable

from pytest_schedtest.harness.environment.cleanup_tracker import CleanupTracker
from pytest_schedtest.harness.environment.cluster_context import ClusterContext
from pytest_schedtest.harness.environment.writer import Writer
from pytest_schedtest.harness.model.templates import IMAGE, Templates, new_manifest, plain_pod
from pytest_schedtest.kube.objects import Obj, key_of, merge_patch, uid_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import EVENTS, NAMESPACES, PODS, PRIORITY_CLASSES
from pytest_schedtest.proxy.transport.calls import Call, refusal_of

Wait = Callable[[Callable[[], bool]], Awaitable[bool]]
"""A function that waits until its argument returns true, and returns False on a time-out."""

_LOWEST_PRIORITY = -(2**31)
_UNAVAILABLE = {"sched.test/canary": "1"}
_DELETE_EVENTS_EVERY = 500
"""The Events of a scheduler that is not behind the proxy are stored."""


class Canary:
    """Creates canary pods, which fit on no node, and waits for the scheduler to mark them unschedulable."""

    def __init__(self, cluster: ClusterContext) -> None:
        self.namespace = f"{cluster.new_name()}-canary"  # The last target's may still be terminating.
        self.sent = 0
        self.responders: set[str] = set()
        """The names of the components that have answered a canary or a trial bind."""
        self.helpers: set[str] = set()
        """The names of the components that have created an object for a canary."""
        self.last_answer = 0.0
        self.leftovers: list[Call] = []
        """The requests by which components created objects for canaries, such as pod groups."""
        self._cluster = cluster
        self._round_trips = deque([0.0], maxlen=2)

    @property
    def round_trip(self) -> float:
        """The seconds that the slower of the last two canaries waited for its answer."""
        return max(self._round_trips)

    async def install(self, writer: Writer) -> None:
        self._cluster.proxy.on_created = self._note_created
        self._cluster.proxy.namespace_without_events = self.namespace
        await writer.create(new_manifest(NAMESPACES, self.namespace))
        await writer.create(
            new_manifest(PRIORITY_CLASSES, self.namespace, value=_LOWEST_PRIORITY, preemptionPolicy="Never")
        )

    def pod(self, name: str, spec: Obj) -> Obj:
        """Returns the manifest of a pod with the lowest priority, which preempts nothing."""
        return plain_pod(name, {"priorityClassName": self.namespace, **spec})

    async def note_answer(self) -> None:
        """Records when a canary or a trial pod was bound or refused, and by which component."""
        self.last_answer, proxy = time.monotonic(), self._cluster.proxy

        def writers() -> set[str]:
            return {caller.name for caller in proxy.callers() if self.namespace in caller.decided_in}

        if proxy.callers() and not self.responders:  # The cache can show a write before the proxy's reply.
            await self._cluster.notifier.until(writers, self._cluster.scale)
        self.responders |= writers()

    async def ask(self, templates: Templates, wait: Wait) -> bool:
        """Creates a canary pod. Returns whether the scheduler refused or bound it before `wait` ended."""
        self.sent += 1
        # Both the request and the selector exclude every node, so a scheduler with one defect still refuses.
        resources = {"requests": _UNAVAILABLE, "limits": _UNAVAILABLE}
        spec = {
            "containers": [{"name": "main", "image": IMAGE, "resources": resources}],
            "nodeSelector": _UNAVAILABLE,
            "tolerations": [{"operator": "Exists"}],
        }
        writer, began = Writer(self._cluster), time.monotonic()
        manifest = merge_patch(templates.apply(self.pod(f"canary-{self.sent}", spec)), templates.canary)
        pod = await writer.create(manifest, self.namespace)
        pods, key = self._cluster.pods, key_of(pod)
        try:
            answered = await wait(lambda: key in pods and bool(refusal_of(pods[key]) or node_of(pods[key])))
            if answered:
                await self.note_answer()
                self.helpers |= {call.by for call in self.leftovers if uid_of(pod) in call.owners}
            return answered
        finally:
            self._round_trips.append(time.monotonic() - began)
            if not self._cluster.backend.fault():
                await writer.delete(PODS, pod, grace=0)
                if self.sent % _DELETE_EVENTS_EVERY == 0:
                    await self._cluster.client.call("DELETE", EVENTS.path(self.namespace))
                await writer.wait_until_cached()
                await self.remove_leftovers()

    async def remove_leftovers(self) -> None:
        """Deletes what was created for canaries and trial pods, which could use up a queue's quota."""
        calls, self.leftovers, tracker = self.leftovers, [], CleanupTracker(self._cluster)
        for call in calls:
            if resource := await self._cluster.discovery.by_plural(call.resource, call.group):
                tracker.note_created(resource, call.key, call.uid)
        if calls:
            await tracker.undo()

    def _note_created(self, call: Call) -> None:
        if call.namespace == self.namespace:
            self.leftovers.append(call)
