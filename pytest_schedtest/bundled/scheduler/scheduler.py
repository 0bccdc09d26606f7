"""Connects the parts of the scheduler, and runs its main loop."""

import asyncio
import logging
from functools import partial
from typing import Any

from pytest_schedtest.bundled.events import EventRecorder
from pytest_schedtest.bundled.scheduler.attempt import Attempt, AttemptContext
from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.config import SchedulerConfig
from pytest_schedtest.bundled.scheduler.handle import SharedServices
from pytest_schedtest.bundled.scheduler.informers import UNFINISHED, SharedInformers
from pytest_schedtest.bundled.scheduler.interface import FREED_DEVICES, OWN_POD, Diagnosis, State
from pytest_schedtest.bundled.scheduler.metrics import Metrics
from pytest_schedtest.bundled.scheduler.node_choice import NodeChooser
from pytest_schedtest.bundled.scheduler.pod_status import StatusWriter
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.bundled.scheduler.profile import Profile
from pytest_schedtest.bundled.scheduler.queue import SchedulingQueue
from pytest_schedtest.bundled.scheduler.resolver import ResolvedProfile
from pytest_schedtest.bundled.scheduler.waiting import WaitingPods
from pytest_schedtest.bundled.scheduler.waking import Waker
from pytest_schedtest.bundled.tasks import BackgroundTasks
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.objects import Obj, dig
from pytest_schedtest.kube.resources import NODES, PODS, Resource

SWEEP_EVERY = 30.0
SWEEP_AFTER = 300.0

_log = logging.getLogger(__name__)


class Scheduler:
    """Schedules pods for one term as leader. Each term gets a new instance, so no stale state is used."""

    def __init__(
        self,
        config: SchedulerConfig,
        profiles: list[ResolvedProfile],
        client: Client,
        events: EventRecorder,
        metrics: Metrics,
    ) -> None:
        self.synced = False
        self._changes = 0
        self.tasks = BackgroundTasks()
        self.informers = SharedInformers(client)
        self.cache = Cache(self._on_change)
        self.queue = SchedulingQueue(
            first_backoff=config.pod_initial_backoff_seconds,
            max_backoff=config.pod_max_backoff_seconds,
            metrics=metrics,
        )
        self.chooser = NodeChooser(self.cache)
        self.attempts: dict[str, Attempt] = {}
        """The running attempts that have reserved a node, by the pod's UID."""
        # These two handlers are added before the plugins' handlers, so that the cache is updated first.
        self.informers.watch(NODES, self.cache.set_node)
        pods = self.informers.watch(PODS, self._on_pod, params=UNFINISHED)
        self.status_writer = StatusWriter(client, self.tasks, pods)
        self._services = SharedServices(
            client,
            events,
            metrics,
            self.tasks,
            self.informers,
            self.cache,
            WaitingPods(),
            self._wake,
            self._on_change,
            lambda: self._changes,
            self._choose_node,
        )
        self.profiles = {profile.name: Profile(profile, self._services) for profile in profiles}
        self.waker = Waker(self.queue, self.cache, self.profiles)
        wake_resources = {resource for profile in self.profiles.values() for resource in profile.wakes}
        for resource in wake_resources - {NODES, PODS, OWN_POD, FREED_DEVICES}:
            self.informers.watch(resource, partial(self._on_change, resource))

    async def run(self) -> None:
        self._services.metrics.pending = self.queue.sizes
        context = AttemptContext(self.queue, self.waker, self.chooser, self.status_writer, self.attempts)
        try:
            await self.informers.start(self.tasks)
            self.synced = True
            _log.info("scheduling as %s, on %d nodes", ", ".join(self.profiles), len(self.cache.nodes))
            self.tasks.spawn(self._sweep(), "sweep")
            while True:
                Attempt(self._services, context, await self.queue.pop()).start()
                await asyncio.sleep(0)  # This lets the informers and the binds run.
        finally:
            self.queue.close()
            await self.tasks.close()

    def _on_change(self, resource: Resource, old: Any, new: Any) -> None:
        self._changes += 1
        self.waker.changed(resource, old, new)

    def _wake(self, uid: str) -> None:
        self._changes += 1
        self.queue.wake(uid)

    def _choose_node(self, profile_name: str, pod: Pod, *, preempt: bool) -> str | Diagnosis:
        """Runs a scheduling cycle up to Reserve, for a trial."""
        profile, state = self.profiles[profile_name], State()
        if refusal := profile.pre_enqueue(pod):
            return Diagnosis(outright=refusal, plugins={refusal.plugin})
        choice = self.chooser.select(profile, pod, state)
        if preempt and isinstance(choice, Diagnosis):
            return profile.post_filter(pod, state, choice) or choice
        return choice

    def _on_pod(self, old: Obj | None, new: Obj | None) -> None:
        pod = Pod(new or old or {})
        self.status_writer.seen(pod.uid, new)
        if new and pod.node:
            self._stop_waiting(pod, pod.node)
            self.cache.place(pod)
        elif new is None or pod.terminating:
            self._stop_waiting(pod, "")
            self.cache.remove(pod.uid)
            self.cache.nominate(pod, "")
        elif profile := self.profiles.get(pod.spec["schedulerName"]):
            self._on_waiting_pod(pod, profile)

    def _stop_waiting(self, pod: Pod, node: str) -> None:
        self.queue.remove(pod.uid)
        if attempt := self.attempts.get(pod.uid):
            attempt.on_bound_or_deleted(node)

    def _on_waiting_pod(self, pod: Pod, profile: Profile) -> None:
        entry = self.queue.entries.get(pod.uid)
        if entry is None:
            # A nomination from before this process started still reserves its room.
            self.cache.nominate(pod, dig(pod.obj, "status", "nominatedNodeName") or "")
            self.queue.add(pod, profile)
            return
        self.waker.on_own_update(entry, pod)
        if pod.uid in self.cache.reserved:
            self.cache.place(pod.on(self.cache.pods[pod.uid].node), reserved=True)
        elif nominee := self.cache.nominees.get(pod.uid):
            self.cache.nominate(pod, nominee.node)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(SWEEP_EVERY)
            self.queue.sweep(SWEEP_AFTER)
