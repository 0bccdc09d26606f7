"""Writes the condition PodScheduled=False and the nominated node to a pod's status."""

import logging
from collections.abc import Mapping
from typing import NamedTuple

from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.bundled.tasks import BackgroundTasks
from pytest_schedtest.kube.client import STRATEGIC, Client
from pytest_schedtest.kube.errors import ConflictError, KubeError, NotFoundError
from pytest_schedtest.kube.limits import back_off, pauses
from pytest_schedtest.kube.objects import Key, Obj, condition_of, dig, timestamp, uid_of, version_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import PODS

_log = logging.getLogger(__name__)


class StatusUpdate(NamedTuple):
    """The reason, message and nominated node to write to the status of a pod that has no node."""

    reason: str
    message: str
    nominated: str = ""

    def is_shown_by(self, pod: Obj) -> bool:
        condition = condition_of(pod, "PodScheduled")
        nominated = dig(pod, "status", "nominatedNodeName") or ""
        shown = (condition.get("reason"), condition.get("message"), nominated)
        return condition.get("status") == "False" and shown == self


class StatusWriter:
    """Writes each unscheduled pod's latest StatusUpdate in the background.

    Each write has a resourceVersion as its precondition, so a late one can't mark a bound pod as unscheduled.
    """

    def __init__(self, client: Client, tasks: BackgroundTasks, pods: Mapping[Key, Obj]) -> None:
        self._client = client
        self._tasks = tasks
        self._pods = pods
        self._wanted: dict[str, StatusUpdate] = {}
        self._written: dict[str, Obj] = {}
        """The result of each pod's last write, until the watch delivers that version."""

    def report(self, pod: Pod, update: StatusUpdate) -> None:
        is_writing = pod.uid in self._wanted
        self._wanted[pod.uid] = update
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
                    update = self._wanted[pod.uid]
                    try:
                        self._remember(pod, await self._patch(pod, obj, update))
                    except ConflictError:
                        if not self._remember(pod, await self._client.get(PODS, pod.key)):
                            return
                    else:
                        if update is self._wanted[pod.uid]:
                            return
                except NotFoundError:
                    return
                except KubeError as error:
                    _log.warning("can't write the status of pod %s: %s", pod, error)
                    await back_off(next(waits))
        finally:
            del self._wanted[pod.uid]

    def _latest(self, pod: Pod) -> Obj | None:
        """Returns the newest known version of the pod, or None if it is bound or deleted."""
        obj = self._pods.get(pod.key)
        if obj is None or uid_of(obj) != pod.uid:
            return None
        obj = self._written.get(pod.uid, obj)
        return None if node_of(obj) else obj

    def _remember(self, pod: Pod, obj: Obj) -> bool:
        """Caches a reply that is newer than the watch. Returns whether the reply has the pod's UID."""
        watched = self._pods.get(pod.key)
        if watched and uid_of(watched) == uid_of(obj) and version_of(obj) > version_of(watched):
            self._written[pod.uid] = obj
        return uid_of(obj) == pod.uid

    async def _patch(self, pod: Pod, obj: Obj, update: StatusUpdate) -> Obj:
        before = condition_of(obj, "PodScheduled")
        since = before.get("lastTransitionTime") if before.get("status") == "False" else None
        condition = {
            "type": "PodScheduled",
            "status": "False",
            "reason": update.reason,
            "message": update.message,
            "lastTransitionTime": since or timestamp(),
        }
        patch = {
            "metadata": {"resourceVersion": obj["metadata"]["resourceVersion"]},
            "status": {"conditions": [condition], "nominatedNodeName": update.nominated or None},
        }
        return await self._client.patch(PODS, pod.key, patch, subresource="status", kind=STRATEGIC)
