"""The node agent, which stands in for the kubelets of a scenario's nodes."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Mapping

from pytest_schedtest.cluster.resizing import Stage, is_resizing, next_status
from pytest_schedtest.kube.client import STRATEGIC, Client
from pytest_schedtest.kube.errors import ConflictError, KubeError, NotFoundError
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import (
    Key,
    Obj,
    annotations_of,
    dig,
    finalizers_of,
    is_terminating,
    key_of,
    timestamp,
    uid_of,
)
from pytest_schedtest.kube.pods import container_statuses, is_finished, is_sidecar, node_of
from pytest_schedtest.kube.resources import PODS
from pytest_schedtest.kube.tasks import cancel_and_wait

SWITCH = "sched.test/agent"

_PARALLEL = 16
_log = logging.getLogger(__name__)


class NodeAgent:
    """Stands in for the kubelet: starts bound pods, carries out resizes, and removes terminating pods.

    Starting a pod is an event that may wake a scheduler, so starts can be postponed.
    """

    def __init__(
        self, client: Client, pods: Mapping[Key, Obj], nodes: Mapping[Key, Obj], notifier: ChangeNotifier
    ) -> None:
        self.is_run_elsewhere: Callable[[Obj], bool] = lambda _: False
        """Returns true for a pod that other code really runs. The agent leaves such a pod alone."""
        self.own_finalizers: defaultdict[Key, set[str]] = defaultdict(set)
        """The finalizers that a scenario's steps have put on each pod, in order to keep it terminating."""
        self._client = client
        self._pods = pods
        self._nodes = nodes
        self._notifier = notifier
        self._starting = True
        self._postponed: set[Key] = set()
        self._resizing: dict[Key, Stage] = {}
        """How far to take the resize of each pod that has one under way, oldest first."""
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

    def resize(self, key: Key, until: Stage) -> None:
        """Brings a running pod's status in line with the sizes in its spec, as far as `until`."""
        self._resizing[key] = until
        self._continue_resizes()

    def review(self) -> None:
        """Retries what was postponed or deferred. Call this when a node has changed."""
        for key in list(self._postponed):
            self.notice(key)
        self._continue_resizes()

    def on_pod(self, old: Obj | None, new: Obj | None) -> None:
        key = key_of(new or old or {})
        if new is None:
            self._resizing.pop(key, None)
            self.own_finalizers.pop(key, None)
        self.notice(key)
        self._continue_resizes()

    def notice(self, key: Key) -> None:
        """Starts a bound Pending pod, or removes a terminating pod."""
        self._postponed.discard(key)
        pod = self._pods.get(key)
        if pod is None or key in self._tasks or not node_of(pod) or is_off(pod) or self.is_run_elsewhere(pod):
            return
        node = self._nodes.get(("", node_of(pod)))
        if is_terminating(pod):
            due, able = pod["metadata"].get("deletionGracePeriodSeconds") != 0, True
        else:
            due, able = dig(pod, "status", "phase") == "Pending", self._starting and node is not None
        if due and able and not (node and is_off(node)):
            self._tasks[key] = asyncio.create_task(self._reconcile(pod), name=f"agent {key[1]}")
        elif due:
            self._postponed.add(key)

    async def stop(self) -> None:
        await cancel_and_wait(self._tasks.values())

    def _continue_resizes(self) -> None:
        """Takes one resize a stage further. They go one at a time, since they compete for a node's room."""
        if any(key in self._tasks for key in self._resizing):
            return
        for key, until in list(self._resizing.items()):
            pod = self._pods.get(key)
            if pod is None or dig(pod, "status", "phase") != "Running" or not is_resizing(pod):
                del self._resizing[key]
                continue
            node = self._nodes.get(("", node_of(pod)))
            if (
                node is None
                or is_off(node)
                or is_off(pod)
                or is_terminating(pod)
                or self.is_run_elsewhere(pod)
            ):
                continue
            on_node = (one for one in self._pods.values() if node_of(one) == node_of(pod))
            neighbours = (one for one in on_node if one is not pod and not is_finished(one))
            if status := next_status(pod, node, neighbours, until=until):
                self._tasks[key] = asyncio.create_task(self._reconcile(pod, status), name=f"agent {key[1]}")
                return

    async def _reconcile(self, pod: Obj, resized: Obj | None = None) -> None:
        key, removed = key_of(pod), False
        try:
            async with self._slots:
                if resized:
                    version = {"resourceVersion": pod["metadata"]["resourceVersion"]}
                    patch = {"metadata": version, "status": resized}
                    await self._client.patch(PODS, key, patch, subresource="status")
                elif is_terminating(pod) and self._is_awaited_by_controller(pod):
                    patch = {"metadata": {"uid": uid_of(pod)}, "status": {"phase": "Failed"}}
                    await self._client.patch(PODS, key, patch, subresource="status")
                elif is_terminating(pod):
                    left = await self._client.delete(PODS, key, grace=0, uid=uid_of(pod))
                    removed = not dig(left, "metadata", "finalizers")
                else:
                    await self._start(pod)
        except (ConflictError, NotFoundError):
            pass  # The pod has changed meanwhile, and the agent will be told of that change.
        except KubeError as error:
            _log.warning("the node agent could not serve pod %s: %s", key[1], error)

        def is_in_cache() -> bool:
            now = self._pods.get(key)
            return dig(now, "metadata", "uid") != uid_of(pod) if removed else now is not pod

        try:
            await self._notifier.until(is_in_cache, 30)  # The agent is idle only once readers see the result.
        finally:
            del self._tasks[key]
        self.notice(key)
        self._continue_resizes()
        self._notifier.notify()

    def _is_awaited_by_controller(self, pod: Obj) -> bool:
        """Whether a controller's finalizer may keep a deleted pod until its phase shows that it has ended."""
        finalizers = finalizers_of(pod)
        own = self.own_finalizers.get(key_of(pod), set())
        return bool(finalizers) and finalizers.isdisjoint(own) and not is_finished(pod)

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
    """Returns the status of a started pod. Before 1.33, the API server drops `resources` by default."""
    now, status = timestamp(), pod.get("status") or {}
    earlier = container_statuses(pod)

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
    conditions = {
        "PodReadyToStartContainers": True,
        "Initialized": True,
        "ContainersReady": ready,
        "Ready": ready,
    }
    if not status.get("conditions"):
        conditions["PodScheduled"] = True
    return {
        "phase": "Running",
        "startTime": status.get("startTime") or now,
        "conditions": [
            {"type": kind, "status": str(holds), "lastTransitionTime": now}
            for kind, holds in conditions.items()
        ],
        "containerStatuses": [state(c, running=True) for c in spec["containers"]],
        "initContainerStatuses": [state(c, running=is_sidecar(c)) for c in spec.get("initContainers") or ()],
    }


def _sizes(spec: Obj, earlier_status: Obj) -> Obj:
    """Returns the `resources` and `allocatedResources` status fields of a container or a pod."""
    # Values that are already in the status are kept, so that a scenario can hold a resize half way.
    resources, allocated = earlier_status.get("resources"), earlier_status.get("allocatedResources")
    if resources is None:
        resources = (spec.get("resources") or {}) | ({"requests": allocated} if allocated else {})
    return {"resources": resources, "allocatedResources": allocated or resources.get("requests", {})}
