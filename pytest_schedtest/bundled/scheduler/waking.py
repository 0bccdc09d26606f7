"""Deciding which waiting pods a change may help."""

import logging
from collections.abc import Mapping
from typing import Any

from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.plugin import OWN_POD
from pytest_schedtest.bundled.scheduler.pods import Pod, gives_back
from pytest_schedtest.bundled.scheduler.profile import Profile
from pytest_schedtest.bundled.scheduler.queue import NO_NODES, Entry, Queue, Stage
from pytest_schedtest.kube.objects import name_of
from pytest_schedtest.kube.resources import NODES, PODS, Resource

_log = logging.getLogger(__name__)


class Waker:
    """Keeps this true of a parked pod: on every node, one of the plugins in `refused_by` refuses it now."""

    def __init__(self, queue: Queue, cache: Cache, profiles: Mapping[str, Profile]) -> None:
        self.held: dict[str, Entry] = {}
        """The pods that wait at Permit. A change that comes meanwhile is kept for them."""
        self._queue = queue
        self._cache = cache
        self._profiles = profiles

    def changed(self, resource: Resource, old: Any, new: Any) -> None:
        cause = resource.kind + ("Update" if old and new else "Add" if new else "Delete")
        for profile in self._profiles.values():
            for plugin in profile.hints.get(resource, ()):
                parked = self._queue.parked.get((profile.name, plugin))
                for entry in (
                    list(parked.values()) if parked and profile.concerns(plugin, resource, old, new) else ()
                ):
                    if self._helps(entry, plugin, resource, old, new) and self._is_open(
                        entry, plugin, resource, new
                    ):
                        self._queue.wake(entry.pod.uid, cause)
            if resource == NODES and not old:
                for uid in list(self._queue.parked.get((profile.name, NO_NODES), ())):
                    self._queue.wake(uid, cause)
        for entry in self.held.values():
            self._keep(entry, resource, old, new)
        if self._cache.nominees:
            self._wake_nominees(resource, old, new, cause)

    def own_update(self, entry: Entry, pod: Pod) -> None:
        old, entry.pod = entry.pod, pod
        if old.spec != pod.spec or old.labels != pod.labels:
            self._queue.wake(pod.uid, "PodUpdate")
        elif entry.stage is Stage.ATTEMPT:
            self._keep(entry, OWN_POD, old, pod)
        elif any(self._helps(entry, plugin, OWN_POD, old, pod) for plugin in entry.refused_by):
            self._queue.wake(pod.uid, "PodUpdate")

    def _keep(self, entry: Entry, resource: Resource, old: Any, new: Any) -> None:
        plugins = entry.profile.hints.get(resource, ())
        entry.helped.update(plugin for plugin in plugins if self._helps(entry, plugin, resource, old, new))

    def _helps(self, entry: Entry, plugin: str, resource: Resource, old: Any, new: Any) -> bool:
        if resource is PODS and (old or new).uid == entry.pod.uid:
            return False
        try:
            return any(hint(entry.pod, old, new) for hint in entry.profile.hints[resource].get(plugin, ()))
        except Exception:  # noqa: BLE001
            _log.exception("a hint of %s failed, so pod %s is tried again", plugin, entry.pod)
            return True

    def _is_open(self, entry: Entry, plugin: str, resource: Resource, new: Any) -> bool:
        """False where one obstacle has left a node and another remains; the pod then waits on both."""
        profile, pod = entry.profile, entry.pod
        if resource != NODES or new is None or profile.plugins[plugin].signature(pod) is None:
            return True
        refusal = profile.lasting_refusal(pod, self._cache.nodes[name_of(new)])
        if refusal:
            self._queue.also_refused_by(entry, refusal.plugin)
        return refusal is None

    def _wake_nominees(self, resource: Resource, old: Any, new: Any, cause: str) -> None:
        """The room that is being made for a pod may be gone, and then it must look elsewhere."""
        if resource == NODES and _terms(old) != _terms(new):
            node, subject = name_of(new or old), ""
        elif resource is PODS and (old is None or gives_back(old, new)):
            node, subject = (new or old).node, (new or old).uid
        else:
            return
        for uid in [uid for uid, pod in self._cache.nominees.items() if pod.node == node and uid != subject]:
            self._queue.wake(uid, cause)


def _terms(node: Any) -> Any:
    return node and (node["spec"], node["metadata"].get("labels"), node.get("status", {}).get("allocatable"))
