"""Writing PodScheduled=False and nominations."""

import logging
from collections.abc import Mapping
from typing import NamedTuple

from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.bundled.tasks import Tasks
from pytest_schedtest.kube.client import STRATEGIC, Client
from pytest_schedtest.kube.errors import ConflictError, KubeError, NotFoundError
from pytest_schedtest.kube.limits import back_off, pauses
from pytest_schedtest.kube.objects import Key, Obj, condition_of, dig, timestamp, uid_of, version_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import PODS

_log = logging.getLogger(__name__)


class Report(NamedTuple):
    """Why a pod has no node."""

    reason: str
    message: str
    nominated: str = ""

    def is_shown_by(self, pod: Obj) -> bool:
        condition = condition_of(pod, "PodScheduled")
        shown = (
            condition.get("reason"),
            condition.get("message"),
            dig(pod, "status", "nominatedNodeName") or "",
        )
        return condition.get("status") == "False" and shown == self


class Reporter:
    """Writes in the background, each pod's latest report only.

    A write names the version that it is meant for, so a late one can't mark a bound pod as unscheduled.
    """

    def __init__(self, client: Client, tasks: Tasks, pods: Mapping[Key, Obj]) -> None:
        self._client = client
        self._tasks = tasks
        self._pods = pods
        self._wanted: dict[str, Report] = {}
        self._written: dict[str, Obj] = {}
        """What our last write left, until the watch has caught up with it."""

    def report(self, pod: Pod, report: Report) -> None:
        is_writing = pod.uid in self._wanted
        self._wanted[pod.uid] = report
        if not is_writing:
            self._tasks.spawn(self._write(pod), f"status of {pod}")

    def seen(self, uid: str, obj: Obj | None) -> None:
        if uid in self._written and (obj is None or version_of(obj) >= version_of(self._written[uid])):
            del self._written[uid]

    async def _write(self, pod: Pod) -> None:
        waits = pauses()
        try:
            while (obj := self._latest(pod)) and not self._wanted[pod.uid].is_shown_by(obj):
                try:
                    report = self._wanted[pod.uid]
                    try:
                        self._note(pod, await self._patch(pod, obj, report))
                    except ConflictError:
                        if not self._note(pod, await self._client.get(PODS, pod.key)):
                            return
                    else:
                        if report is self._wanted[pod.uid]:
                            return
                except NotFoundError:
                    return
                except KubeError as error:
                    _log.warning("can't write the status of pod %s: %s", pod, error)
                    await back_off(next(waits))
        finally:
            del self._wanted[pod.uid]

    def _latest(self, pod: Pod) -> Obj | None:
        """None once there is nothing to report."""
        obj = self._pods.get(pod.key)
        if obj is None or uid_of(obj) != pod.uid:
            return None
        obj = self._written.get(pod.uid, obj)
        return None if node_of(obj) else obj

    def _note(self, pod: Pod, obj: Obj) -> bool:
        """Whether it is still the same pod."""
        watched = self._pods.get(pod.key)
        if watched and uid_of(watched) == uid_of(obj) and version_of(obj) > version_of(watched):
            self._written[pod.uid] = obj
        return uid_of(obj) == pod.uid

    async def _patch(self, pod: Pod, obj: Obj, report: Report) -> Obj:
        before = condition_of(obj, "PodScheduled")
        since = before.get("lastTransitionTime") if before.get("status") == "False" else None
        condition = {
            "type": "PodScheduled",
            "status": "False",
            "reason": report.reason,
            "message": report.message,
        }
        patch = {
            "metadata": {"resourceVersion": obj["metadata"]["resourceVersion"]},
            "status": {
                "conditions": [{**condition, "lastTransitionTime": since or timestamp()}],
                "nominatedNodeName": report.nominated or None,
            },
        }
        return await self._client.patch(PODS, pod.key, patch, subresource="status", kind=STRATEGIC)
