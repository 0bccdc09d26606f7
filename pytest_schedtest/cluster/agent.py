"""The node agent: does for scenario nodes what a kubelet would."""

import asyncio
import logging
from collections.abc import Callable, Mapping

from pytest_schedtest.kube.client import STRATEGIC, Client
from pytest_schedtest.kube.errors import ConflictError, KubeError, NotFoundError
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import (
    Key,
    Obj,
    annotations_of,
    dig,
    is_terminating,
    key_of,
    timestamp,
    uid_of,
)
from pytest_schedtest.kube.pods import is_sidecar, node_of
from pytest_schedtest.kube.resources import PODS

SWITCH = "sched.test/agent"

_PARALLEL = 16
_CONDITIONS = ("PodReadyToStartContainers", "Initialized", "ContainersReady", "Ready")
_log = logging.getLogger(__name__)


class NodeAgent:
    """Bound pods become Running and Ready, and deleted pods go away.

    It reports a pod's resources once, when it starts the pod, and does not carry out a resize.
    Starting a pod is an event that a scheduler might wake on, so starts can be put off.
    """

    def __init__(
        self, client: Client, pods: Mapping[Key, Obj], nodes: Mapping[Key, Obj], notifier: ChangeNotifier
    ) -> None:
        self.is_anothers: Callable[[Obj], bool] = lambda _: False
        """Whether something else really runs a pod, and keeps its status."""
        self._client = client
        self._pods = pods
        self._nodes = nodes
        self._notifier = notifier
        self._starting = True
        self._waiting: set[Key] = set()
        self._tasks: dict[Key, asyncio.Task[None]] = {}
        self._slots = asyncio.Semaphore(_PARALLEL)

    @property
    def idle(self) -> bool:
        return not self._tasks

    def put_off_starts(self) -> None:
        self._starting = False

    def resume(self) -> None:
        self._starting = True
        self.review()

    def review(self) -> None:
        """Look again at the pods that it has left alone: their node has changed."""
        for key in list(self._waiting):
            self.notice(key)

    def notice(self, key: Key) -> None:
        """A pod has changed."""
        self._waiting.discard(key)
        pod = self._pods.get(key)
        if pod is None or key in self._tasks or not node_of(pod) or is_off(pod) or self.is_anothers(pod):
            return
        node = self._nodes.get(("", node_of(pod)))
        if is_terminating(pod):
            due, able = pod["metadata"].get("deletionGracePeriodSeconds") != 0, True
        else:
            due, able = dig(pod, "status", "phase") == "Pending", self._starting and node is not None
        if due and able and not (node and is_off(node)):
            self._tasks[key] = asyncio.create_task(self._serve(pod), name=f"agent {key[1]}")
        elif due:
            self._waiting.add(key)

    async def stop(self) -> None:
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _serve(self, pod: Obj) -> None:
        key, removed = key_of(pod), False
        try:
            async with self._slots:
                if is_terminating(pod):
                    left = await self._client.delete(PODS, key, grace=0, uid=uid_of(pod))
                    removed = not dig(left, "metadata", "finalizers")
                else:
                    await self._start(pod)
        except (ConflictError, NotFoundError):
            pass  # It has changed since, and that change is on its way.
        except KubeError as error:
            _log.warning("the node agent could not serve pod %s: %s", key[1], error)

        def shows() -> bool:
            now = self._pods.get(key)
            return dig(now, "metadata", "uid") != uid_of(pod) if removed else now is not pod

        try:
            await self._notifier.until(shows, 30)  # Idle means that whoever reads the pods sees the result.
        finally:
            del self._tasks[key]
        self.notice(key)
        self._notifier.notify()

    async def _start(self, pod: Obj) -> None:
        status = running_status(pod)
        if pod["spec"].get("resources"):
            status |= _sizes(pod["spec"], pod["status"])
        await self._client.call(
            "PATCH",
            PODS.path(*key_of(pod), "status"),
            {"metadata": {"resourceVersion": pod["metadata"]["resourceVersion"]}, "status": status},
            content_type=STRATEGIC,
            params={"fieldValidation": "Ignore"},  # A pod's own sizes are unknown fields before 1.35.
        )


def is_off(obj: Obj) -> bool:
    return annotations_of(obj).get(SWITCH) in ("off", "false")


def running_status(pod: Obj, *, ready: bool = True, restarts: int = 0) -> Obj:
    """The status of a started pod. Before 1.33 the API server drops the containers' sizes by default."""
    now, status = timestamp(), pod.get("status") or {}
    earlier = {
        entry["name"]: entry
        for field in ("containerStatuses", "initContainerStatuses")
        for entry in status.get(field) or ()
    }

    def state(container: Obj, *, running: bool) -> Obj:
        done = {"terminated": {"exitCode": 0, "reason": "Completed", "startedAt": now, "finishedAt": now}}
        return {
            "name": container["name"],
            "image": container.get("image", ""),
            "imageID": "",
            "ready": ready,
            "started": running,
            "restartCount": restarts,
            "state": {"running": {"startedAt": now}} if running else done,
            **_sizes(container, earlier.get(container["name"], {})),
        }

    spec = pod["spec"]
    return {
        "phase": "Running",
        "startTime": status.get("startTime") or now,
        "conditions": [
            {
                "type": kind,
                "status": str(ready or kind not in ("ContainersReady", "Ready")),
                "lastTransitionTime": now,
            }
            for kind in (*_CONDITIONS, *([] if dig(pod, "status", "conditions") else ["PodScheduled"]))
        ],
        "containerStatuses": [state(c, running=True) for c in spec["containers"]],
        "initContainerStatuses": [state(c, running=is_sidecar(c)) for c in spec.get("initContainers") or ()],
    }


def _sizes(spec: Obj, earlier_status: Obj) -> Obj:
    """The resources that a container, or a pod as a whole, was allocated and runs with.

    Sizes that are already in the status are kept, so that a scenario can hold a resize half way.
    """
    resources, allocated = earlier_status.get("resources"), earlier_status.get("allocatedResources")
    if resources is None:
        resources = (spec.get("resources") or {}) | ({"requests": allocated} if allocated else {})
    return {"resources": resources, "allocatedResources": allocated or resources.get("requests", {})}
