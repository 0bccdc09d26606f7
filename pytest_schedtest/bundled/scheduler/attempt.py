"""One attempt to schedule one pod: the scheduling cycle, and then the binding cycle."""

import asyncio
import logging
import time
from dataclasses import dataclass

from pytest_schedtest.bundled.scheduler.handle import SharedServices
from pytest_schedtest.bundled.scheduler.interface import Diagnosis, Refusal, SchedulingError, State
from pytest_schedtest.bundled.scheduler.node_choice import NodeChooser, unschedulable_message
from pytest_schedtest.bundled.scheduler.pod_status import StatusUpdate, StatusWriter
from pytest_schedtest.bundled.scheduler.queue import NO_NODES, QueuedPod, SchedulingQueue
from pytest_schedtest.bundled.scheduler.waking import Waker
from pytest_schedtest.kube.errors import KubeError, NotFoundError
from pytest_schedtest.kube.limits import back_off, pauses
from pytest_schedtest.kube.objects import uid_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import PODS

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class AttemptContext:
    """Holds the parts of the scheduler that attempts use and that plugins can't reach."""

    queue: SchedulingQueue
    waker: Waker
    chooser: NodeChooser
    status_writer: StatusWriter
    attempts: dict[str, "Attempt"]


class Attempt:
    """Schedules one pod. Its binding cycle is a task, which runs while later pods are scheduled."""

    def __init__(self, services: SharedServices, context: AttemptContext, entry: QueuedPod) -> None:
        self.node = ""
        self._services = services
        self._context = context
        self._cache = services.cache
        self._entry = entry
        self._pod = entry.pod
        self._profile = entry.profile
        self._state: State = {}
        self._began = time.monotonic()
        self._task: asyncio.Task[None] | None = None
        self._binding = False

    def start(self) -> None:
        """Runs the scheduling cycle. It never awaits, so the cache can't change before Reserve."""
        try:
            choice = self._context.chooser.select(self._profile, self._pod, self._state)
            if isinstance(choice, Diagnosis):
                self._post_filter(choice)
            else:
                self._reserve(choice)
        except Exception as error:  # noqa: BLE001 - a plugin's error fails only this attempt
            self._fail(error)

    def on_bound_or_deleted(self, node: str) -> None:
        """Frees the reservation when someone else binds the pod, or deletes it (`node` is then empty)."""
        if self._task and not (self._binding and node == self.node):
            self._task.cancel()
            self._release()

    def _post_filter(self, diagnosis: Diagnosis) -> None:
        if not diagnosis.plugins:  # This is noted first, because PostFilter may add its own.
            diagnosis.plugins.add(NO_NODES)
        nominated = self._profile.post_filter(self._pod, self._state, diagnosis)
        self._cache.nominate(self._pod, nominated)
        message = unschedulable_message(diagnosis, len(self._cache.nodes))
        self._refuse(diagnosis.plugins, StatusUpdate("Unschedulable", message, nominated))

    def _reserve(self, node: str) -> None:
        pod, self.node = self._pod, node
        self._context.attempts[pod.uid] = self
        self._cache.place(pod.on(node), reserved=True)
        answer = self._profile.reserve(pod, self._state, node) or self._profile.permit(pod, self._state, node)
        if isinstance(answer, Refusal):
            self._reject(answer)
            return
        permit = self._services.waiting.hold(pod.uid, answer) if answer else None
        if permit:
            self._context.waker.at_permit[pod.uid] = self._entry
        self._task = self._services.tasks.spawn(self._binding_cycle(permit), f"bind {pod}")

    async def _binding_cycle(self, permit: asyncio.Future[Refusal | None] | None) -> None:
        services, pod, node = self._services, self._pod, self.node
        if permit:
            refusal = await permit
            self._context.waker.at_permit.pop(pod.uid, None)
            services.metrics.count_wait(time.monotonic() - self._began, allowed=refusal is None)
            if refusal:
                self._reject(refusal)
                return
        try:
            await self._profile.notify("pre_bind", pod, self._state, node)
            await self._bind()
        except Exception as error:  # noqa: BLE001
            self._fail(error)
            return
        self._context.attempts.pop(pod.uid, None)
        self._count("scheduled")
        _log.debug("bound pod %s to %s", pod, node)
        services.events.record(pod.obj, "Scheduled", f"Bound {pod} to {node}", source=self._profile.name)
        await self._profile.notify("post_bind", pod, self._state, node)

    async def _bind(self) -> None:
        if self.node not in self._cache.nodes:  # The API server would accept a bind to a deleted node.
            raise SchedulingError(f"node {self.node} was deleted")
        self._binding = True
        try:
            await self._profile.bind(self._pod, self._state, self.node)
        except KubeError:
            if await self._read_node() != self.node:
                raise

    async def _read_node(self) -> str:
        """Returns the pod's node, or '', after a failed bind that may have taken effect. Retries errors."""
        waits = pauses()
        while self._pod.uid in self._cache.reserved:
            try:
                obj = await self._services.client.get(PODS, self._pod.key)
            except NotFoundError:
                return ""
            except KubeError as error:
                _log.warning("can't tell whether pod %s was bound: %s", self._pod, error)
                await back_off(next(waits))
            else:
                return node_of(obj) if uid_of(obj) == self._pod.uid else ""
        placed = self._cache.pods.get(self._pod.uid)
        return placed.node if placed else ""

    def _release(self) -> None:
        uid = self._pod.uid
        if self._context.attempts.get(uid) is self:
            del self._context.attempts[uid]
            self._services.waiting.end(uid, None)
            self._context.waker.at_permit.pop(uid, None)
            self._profile.unreserve(self._pod, self._state, self.node)
            if uid in self._cache.reserved:
                self._cache.remove(uid)

    def _reject(self, refusal: Refusal) -> None:
        self._release()
        message = f"{refusal.plugin} rejected the pod on node {self.node}: {refusal.reason}"
        self._refuse({refusal.plugin}, StatusUpdate("Unschedulable", message))

    def _refuse(self, plugins: set[str], update: StatusUpdate) -> None:
        self._context.queue.refused(self._entry, plugins)
        self._count("unschedulable")
        _log.info("can't place pod %s: %s", self._pod, update.message)
        self._report(update)

    def _fail(self, error: Exception) -> None:
        self._release()
        self._context.queue.failed(self._entry)
        self._count("error")
        is_expected = isinstance(error, KubeError | SchedulingError)
        _log.warning("will try pod %s again: %s", self._pod, error, exc_info=None if is_expected else error)
        nominee, message = self._cache.nominees.get(self._pod.uid), str(error) or type(error).__name__
        self._report(StatusUpdate("SchedulerError", message, nominee.node if nominee else ""))

    def _report(self, update: StatusUpdate) -> None:
        self._context.status_writer.report(self._pod, update)
        self._services.events.record(
            self._pod.obj, "FailedScheduling", update.message, source=self._profile.name, warning=True
        )

    def _count(self, result: str) -> None:
        seconds = time.monotonic() - self._began
        self._services.metrics.count_attempt(self._profile.name, result, seconds, self._entry.attempts)
