"""Decides which unschedulable or gated pods a change may help, like kube-scheduler's QueueingHints."""

import logging
from collections.abc import Mapping
from typing import Any

from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.interface import OWN_POD, node_changed
from pytest_schedtest.bundled.scheduler.pods import Pod, frees_resources
from pytest_schedtest.bundled.scheduler.profile import Profile
from pytest_schedtest.bundled.scheduler.queue import NO_NODES, QueuedPod, QueueState, SchedulingQueue
from pytest_schedtest.kube.objects import name_of
from pytest_schedtest.kube.resources import NODES, PODS, Resource

_log = logging.getLogger(__name__)


class Waker:
    """Requeues each refused pod, unless on every node a plugin in its `refused_by` still refuses it."""

    def __init__(self, queue: SchedulingQueue, cache: Cache, profiles: Mapping[str, Profile]) -> None:
        self.at_permit: dict[str, QueuedPod] = {}
        """The pods that wait at Permit. Changes are remembered for them, in case they are rejected."""
        self._queue = queue
        self._cache = cache
        self._profiles = profiles

    def changed(self, resource: Resource, old: Any, new: Any) -> None:
        cause = resource.kind + ("Update" if old and new else "Add" if new else "Delete")
        for profile in self._profiles.values():
            for plugin, wakes in profile.wakes.get(resource, {}).items():
                parked = self._queue.parked.get((profile.name, plugin))
                if not parked or not any(wake.when(old, new) for wake in wakes):
                    continue
                for entry in list(parked.values()):
                    may_help = self._may_help(entry, plugin, resource, old, new)
                    if may_help and self._node_may_fit(entry, plugin, resource, new):
                        self._queue.wake(entry.pod.uid, cause)
            if resource == NODES and not old:
                for uid in list(self._queue.parked.get((profile.name, NO_NODES), ())):
                    self._queue.wake(uid, cause)
        for entry in self.at_permit.values():
            self._remember(entry, resource, old, new)
        if self._cache.nominees:
            self._wake_nominees(resource, old, new, cause)

    def on_own_update(self, entry: QueuedPod, pod: Pod) -> None:
        old, entry.pod = entry.pod, pod
        if old.spec != pod.spec or old.labels != pod.labels:
            self._queue.wake(pod.uid, "PodUpdate")
        elif entry.state is QueueState.ATTEMPT:
            self._remember(entry, OWN_POD, old, pod)
        elif any(self._may_help(entry, plugin, OWN_POD, old, pod) for plugin in entry.refused_by):
            self._queue.wake(pod.uid, "PodUpdate")

    def _remember(self, entry: QueuedPod, resource: Resource, old: Any, new: Any) -> None:
        plugins = entry.profile.wakes.get(resource, ())
        entry.woken_by.update(name for name in plugins if self._may_help(entry, name, resource, old, new))

    def _may_help(self, entry: QueuedPod, plugin: str, resource: Resource, old: Any, new: Any) -> bool:
        if resource is PODS and (old or new).uid == entry.pod.uid:
            return False
        wakes = entry.profile.wakes[resource].get(plugin, ())
        try:
            return any(wake.when(old, new) and wake.hint(entry.pod, old, new) for wake in wakes)
        except Exception:  # noqa: BLE001
            _log.exception("a hint of %s failed, so pod %s is tried again", plugin, entry.pod)
            return True

    def _node_may_fit(self, entry: QueuedPod, plugin: str, resource: Resource, new: Any) -> bool:
        """Returns whether the changed node may fit the pod. If not, adds the plugin to `refused_by`."""
        profile, pod = entry.profile, entry.pod
        if resource != NODES or new is None or profile.plugins[plugin].signature(pod) is None:
            return True
        refusal = profile.unresolvable_refusal(pod, self._cache.nodes[name_of(new)])
        if refusal:
            self._queue.also_refused_by(entry, refusal.plugin)
        return refusal is None

    def _wake_nominees(self, resource: Resource, old: Any, new: Any, cause: str) -> None:
        """Wakes the pods nominated to a node that has changed, since they may no longer fit there."""
        if resource == NODES and node_changed(old, new):
            node, subject = name_of(new or old), ""
        elif resource is PODS and (old is None or frees_resources(old, new)):
            node, subject = (new or old).node, (new or old).uid
        else:
            return
        for uid in [uid for uid, pod in self._cache.nominees.items() if pod.node == node and uid != subject]:
            self._queue.wake(uid, cause)
