"""A plugin's access to the scheduler."""

from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any

from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import Refusal, State
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.client import Params
from pytest_schedtest.kube.informer import Handler
from pytest_schedtest.kube.objects import Key, Obj
from pytest_schedtest.kube.resources import Resource

if TYPE_CHECKING:
    from pytest_schedtest.bundled.scheduler.scheduler import Scheduler


class Handle:
    """One for each profile."""

    def __init__(self, scheduler: "Scheduler", profile: str) -> None:
        self.client = scheduler.client
        self.cache = scheduler.cache
        self.metrics = scheduler.metrics
        self.notifier = scheduler.sources.notifier
        """Fires after every change that the scheduler is told of."""
        self._scheduler = scheduler
        self._profile = profile

    def watch(
        self, resource: Resource, handler: Handler | None = None, *, params: Params = None
    ) -> dict[Key, Obj]:
        """The resource's objects by namespace and name, kept current. Call it in the plugin's `__init__`."""
        return self._scheduler.sources.follow(resource, handler, params=params)

    async def wait_synced(self) -> None:
        """Until every watch has delivered its first list."""
        await self._scheduler.sources.synced.wait()

    def allow(self, uid: str, plugin: str) -> None:
        """End that plugin's hold on a pod. Nothing happens if the pod is not waiting."""
        self._scheduler.waiting.allow(uid, plugin)

    def reject(self, uid: str, plugin: str, reason: str, *, retry: bool = False) -> bool:
        """Whether the pod was waiting. It then waits for that plugin's wake-ups, unless `retry` is set."""
        rejected = self._scheduler.waiting.end(uid, Refusal(reason, plugin=plugin))
        if rejected and retry:
            self._scheduler.queue.wake(uid)
        return rejected

    def wake(self, uid: str) -> None:
        """Try a refused pod again, once its back-off is over."""
        self._scheduler.queue.wake(uid)

    def withdraw_nomination(self, pod: Pod) -> None:
        self.cache.nominate(pod, "")
        self.wake(pod.uid)

    def refusal_on(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        """What the filters say, for a PostFilter plugin's trial runs."""
        return self._scheduler.profiles[self._profile].refusal_on(pod, state, node)

    def spawn(self, work: Coroutine[Any, Any, None], name: str) -> None:
        """Do something in the background. It is cancelled when the scheduler stops."""
        self._scheduler.tasks.spawn(work, name)

    def record(
        self, about: Obj, reason: str, message: str, *, warning: bool = False, action: str = ""
    ) -> None:
        """Write an Event."""
        self._scheduler.events.record(
            about, reason, message, source=self._profile, warning=warning, action=action
        )
