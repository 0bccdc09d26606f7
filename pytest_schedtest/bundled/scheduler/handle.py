"""A plugin's access to the scheduler."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol, TypeVar, cast

from pytest_schedtest.bundled.events import EventRecorder
from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.informers import SharedInformers
from pytest_schedtest.bundled.scheduler.interface import Diagnosis, Refusal, State
from pytest_schedtest.bundled.scheduler.metrics import Metrics
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.bundled.scheduler.trial import Trial
from pytest_schedtest.bundled.scheduler.waiting import WaitingPods
from pytest_schedtest.bundled.tasks import BackgroundTasks
from pytest_schedtest.kube.client import Client, Params
from pytest_schedtest.kube.informer import Handler
from pytest_schedtest.kube.objects import Key, Obj
from pytest_schedtest.kube.resources import Resource

T = TypeVar("T")


class PluginRunner(Protocol):
    """The part of a profile that a handle uses to run the profile's other plugins."""

    name: str

    def refusal_on(self, pod: Pod, state: State, node: Node) -> Refusal | None: ...

    def is_protected(self, victim: Pod, pod: Pod) -> bool: ...


@dataclass(frozen=True)
class SharedServices:
    """Holds the parts of the scheduler that it shares with the plugins of every profile."""

    client: Client
    events: EventRecorder
    metrics: Metrics
    tasks: BackgroundTasks
    informers: SharedInformers
    cache: Cache
    waiting: WaitingPods
    wake: Callable[[str], None]
    announce: Callable[[Resource, Any, Any], None]
    count_changes: Callable[[], int]
    choose_node: Callable[..., str | Diagnosis]
    shared: dict[object, Any] = field(default_factory=dict)


class Handle:
    """Lets a plugin read the cluster and act on pods. Each profile has its own handle."""

    def __init__(self, services: SharedServices, profile: PluginRunner) -> None:
        self.client = services.client
        self.cache = services.cache
        self.metrics = services.metrics
        self.notifier = services.informers.notifier
        """Signals watch events: `await notifier.until(condition, timeout)` rechecks after each one."""
        self.current_trial: Trial | None = None
        """The trial that the plugins are being run for, if any."""
        self._services = services
        self._profile = profile

    def watch(
        self, resource: Resource, handler: Handler | None = None, *, params: Params = None
    ) -> dict[Key, Obj]:
        """Watches a resource, and returns a live dict by namespace and name. Call it in `__init__`."""
        return self._services.informers.watch(resource, handler, params=params)

    def shared(self, make: Callable[["Handle"], T]) -> T:
        """Returns one result of `make`, such as a cache, for all profiles. Call it in `__init__`."""
        if make not in self._services.shared:
            self._services.shared[make] = make(self)
        return cast("T", self._services.shared[make])

    def announce(self, resource: Resource, old: Any, new: Any) -> None:
        """Passes a change that no watch shows to the queueing hints for a resource."""
        self._services.announce(resource, old, new)

    async def wait_synced(self) -> None:
        """Waits until every informer has delivered its first list."""
        await self._services.informers.synced.wait()

    def allow(self, uid: str, plugin: str) -> None:
        """Approves a pod that waits at Permit, for the named plugin. Does nothing if it is not waiting."""
        self._services.waiting.allow(uid, plugin)

    def reject(self, uid: str, plugin: str, reason: str, *, retry: bool = False) -> bool:
        """Rejects a pod at Permit, and returns whether it was waiting there.

        With `retry` the pod is retried after back-off. Otherwise it waits for one of the plugin's `Wake`s.
        """
        rejected = self._services.waiting.end(uid, Refusal(reason, plugin=plugin))
        if rejected and retry:
            self._services.wake(uid)
        return rejected

    def wake(self, uid: str) -> None:
        """Tries a refused pod again, once its back-off is over."""
        self._services.wake(uid)

    def withdraw_nomination(self, pod: Pod) -> None:
        self.cache.nominate(pod, "")
        self.wake(pod.uid)

    def refusal_on(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        """Runs the filters on one node. A PostFilter plugin uses it to try out a preemption."""
        return self._profile.refusal_on(pod, state, node)

    def is_protected(self, victim: Pod, pod: Pod) -> bool:
        """Returns whether a plugin `protects` the victim from this pod."""
        return self._profile.is_protected(victim, pod)

    @contextmanager
    def trial(self, pods: Iterable[Pod]) -> Iterator[Trial]:
        """Lets a plugin try out placements of these waiting pods. Do not await inside the block.

        The trial runs the calling plugin too, which can tell so from `current_trial`.
        """
        with self.cache.unannounced():
            trial = Trial(self.cache, partial(self._services.choose_node, self._profile.name), pods)
            self.current_trial = trial
            try:
                yield trial
            finally:
                self.current_trial = None
                trial.undo()

    def count_changes(self) -> int:
        """Returns a number that grows with every change that could requeue a pod, and with every `wake`."""
        return self._services.count_changes()

    def spawn(self, work: Coroutine[Any, Any, None], name: str) -> asyncio.Task[None]:
        """Runs a coroutine in the background. It is cancelled when the scheduler stops."""
        return self._services.tasks.spawn(work, name)

    def record(
        self, about: Obj, reason: str, message: str, *, warning: bool = False, action: str = ""
    ) -> None:
        """Records an Event about an object, with the profile's name as its source."""
        self._services.events.record(
            about, reason, message, source=self._profile.name, warning=warning, action=action
        )
