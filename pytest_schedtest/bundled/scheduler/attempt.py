"""One try at scheduling one pod."""

import asyncio
import logging
import time
from typing import TYPE_CHECKING

from pytest_schedtest.bundled.scheduler.plugin import Diagnosis, Refusal, SchedulingError, State
from pytest_schedtest.bundled.scheduler.queue import Entry
from pytest_schedtest.bundled.scheduler.reporting import Report
from pytest_schedtest.bundled.scheduler.selection import explain
from pytest_schedtest.kube.errors import KubeError, NotFoundError
from pytest_schedtest.kube.limits import back_off, pauses
from pytest_schedtest.kube.objects import uid_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import PODS

if TYPE_CHECKING:
    from pytest_schedtest.bundled.scheduler.scheduler import Scheduler

_log = logging.getLogger(__name__)


class Attempt:
    """`begin` decides and reserves without a pause. Waiting and binding then go on beside later attempts."""

    def __init__(self, scheduler: "Scheduler", entry: Entry) -> None:
        self.node = ""
        """The node that it has reserved."""
        self._scheduler = scheduler
        self._entry = entry
        self._pod = entry.pod
        self._profile = entry.profile
        self._state: State = {}
        self._began = time.monotonic()
        self._task: asyncio.Task[None] | None = None
        self._binding = False

    def begin(self) -> None:
        try:
            choice = self._scheduler.selector.select(self._profile, self._pod, self._state)
            if isinstance(choice, Diagnosis):
                self._find_room(choice)
            else:
                self._reserve(choice)
        except Exception as error:  # noqa: BLE001 - a plugin's mistake costs one attempt
            self._fail(error)

    def overtaken(self, node: str) -> None:
        """The watch shows the pod bound to a node, or with none, deleted. Its room is free at once."""
        if self._task and not (self._binding and node == self.node):
            self._task.cancel()
            self._release()

    def _find_room(self, diagnosis: Diagnosis) -> None:
        scheduler = self._scheduler
        nominated = self._profile.post_filter(self._pod, self._state, diagnosis)
        scheduler.cache.nominate(self._pod, nominated)
        message = explain(diagnosis, len(scheduler.cache.nodes))
        self._refuse(diagnosis.plugins, Report("Unschedulable", message, nominated))

    def _reserve(self, node: str) -> None:
        scheduler, pod = self._scheduler, self._pod
        self.node = node
        scheduler.attempts[pod.uid] = self
        scheduler.cache.place(pod.on(node), reserved=True)
        answer = self._profile.reserve(pod, self._state, node) or self._profile.permit(pod, self._state, node)
        if isinstance(answer, Refusal):
            self._reject(answer)
            return
        verdict = scheduler.waiting.hold(pod.uid, answer) if answer else None
        if verdict:
            scheduler.waker.held[pod.uid] = self._entry
        self._task = scheduler.tasks.spawn(self._finish(verdict), f"bind {pod}")

    async def _finish(self, verdict: "asyncio.Future[Refusal | None] | None") -> None:
        scheduler, pod, node = self._scheduler, self._pod, self.node
        if verdict:
            refusal = await verdict
            scheduler.waker.held.pop(pod.uid, None)
            scheduler.metrics.count_wait(time.monotonic() - self._began, allowed=refusal is None)
            if refusal:
                self._reject(refusal)
                return
        try:
            await self._profile.notify("pre_bind", pod, self._state, node)
            await self._bind()
        except Exception as error:  # noqa: BLE001
            self._fail(error)
            return
        scheduler.attempts.pop(pod.uid, None)
        self._count("scheduled")
        _log.debug("bound pod %s to %s", pod, node)
        scheduler.events.record(pod.obj, "Scheduled", f"Bound {pod} to {node}", source=self._profile.name)
        await self._profile.notify("post_bind", pod, self._state, node)

    async def _bind(self) -> None:
        if self.node not in self._scheduler.cache.nodes:
            raise SchedulingError(f"node {self.node} was deleted")  # The API server would not mind.
        self._binding = True
        try:
            await self._profile.bind(self._pod, self._state, self.node)
        except KubeError:
            if await self._read_node() != self.node:
                raise

    async def _read_node(self) -> str:
        """A bind that reports an error may have taken effect, so its room is kept until that is known."""
        waits = pauses()
        while self._pod.uid in self._scheduler.cache.reserved:
            try:
                obj = await self._scheduler.client.get(PODS, self._pod.key)
            except NotFoundError:
                return ""
            except KubeError as error:
                _log.warning("can't tell whether pod %s was bound: %s", self._pod, error)
                await back_off(next(waits))
            else:
                return node_of(obj) if uid_of(obj) == self._pod.uid else ""
        placed = self._scheduler.cache.pods.get(self._pod.uid)
        return placed.node if placed else ""

    def _release(self) -> None:
        scheduler, uid = self._scheduler, self._pod.uid
        if scheduler.attempts.get(uid) is self:
            del scheduler.attempts[uid]
            scheduler.waiting.end(uid, None)
            scheduler.waker.held.pop(uid, None)
            self._profile.unreserve(self._pod, self._state, self.node)
            if uid in scheduler.cache.reserved:
                scheduler.cache.remove(uid)

    def _reject(self, refusal: Refusal) -> None:
        self._release()
        message = f"{refusal.plugin} rejected the pod on node {self.node}: {refusal.reason}"
        self._refuse({refusal.plugin}, Report("Unschedulable", message))

    def _refuse(self, plugins: set[str], report: Report) -> None:
        self._scheduler.queue.refused(self._entry, plugins)
        self._count("unschedulable")
        _log.info("can't place pod %s: %s", self._pod, report.message)
        self._tell(report)

    def _fail(self, error: Exception) -> None:
        self._release()
        self._scheduler.queue.failed(self._entry)
        self._count("error")
        is_foreseen = isinstance(error, KubeError | SchedulingError)
        _log.warning("will try pod %s again: %s", self._pod, error, exc_info=None if is_foreseen else error)
        nominee = self._scheduler.cache.nominees.get(self._pod.uid)
        self._tell(
            Report("SchedulerError", str(error) or type(error).__name__, nominee.node if nominee else "")
        )

    def _tell(self, report: Report) -> None:
        scheduler, pod = self._scheduler, self._pod
        scheduler.reporter.report(pod, report)
        scheduler.events.record(
            pod.obj, "FailedScheduling", report.message, source=self._profile.name, warning=True
        )

    def _count(self, result: str) -> None:
        seconds = time.monotonic() - self._began
        self._scheduler.metrics.count_attempt(self._profile.name, result, seconds, self._entry.attempts)
