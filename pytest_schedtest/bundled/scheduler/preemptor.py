"""Removes the victims of a preemption. Every plugin that preempts does so through this."""

import logging
from contextlib import suppress

from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.client import STRATEGIC
from pytest_schedtest.kube.errors import KubeError, NotFoundError
from pytest_schedtest.kube.objects import timestamp
from pytest_schedtest.kube.resources import PODS

_log = logging.getLogger(__name__)


def _waiters_by_victim(_: Handle) -> dict[str, set[str]]:
    return {}


class Preemptor:
    """Deletes victims in the background. All instances know which pods are on their way out."""

    def __init__(self, handle: Handle, plugin: str = "DefaultPreemption") -> None:
        """`plugin` is the name under which a victim that waits at Permit is rejected."""
        self.handle = handle
        self._plugin = plugin
        self._evicting = handle.shared(_waiters_by_victim)
        """For the UID of each victim, the UIDs of the pods that wait for it to go."""

    def is_leaving(self, pod: Pod) -> bool:
        """Returns whether a pod's room will be free without a further preemption."""
        trial = self.handle.current_trial
        is_chosen = trial is not None and any(pod in victims for victims in trial.victims.values())
        return pod.terminating or pod.uid in self._evicting or is_chosen

    def make_room(self, pod: Pod, node: str, victims: list[Pod]) -> None:
        """Removes the victims, so that the pod can go to the node. In a trial it only notes them."""
        handle, cache = self.handle, self.handle.cache
        if handle.current_trial:
            handle.current_trial.victims[pod.uid] = victims
            return
        for uid in self._evicting.keys() - cache.pods.keys():
            del self._evicting[uid]
        for other in list(cache.nominees.values()):
            if other.node == node and other.priority < pod.priority:
                handle.withdraw_nomination(other)
        if victims:
            handle.metrics.victims.observe(len(victims))
        for victim in victims:
            # A pod that waits at Permit is not deleted. It only loses its reservation.
            if not handle.reject(victim.uid, self._plugin, f"preempted by {pod}", retry=True):
                self._evicting[victim.uid] = {pod.uid}
                handle.spawn(self._evict(victim, pod), f"preempt {victim}")
        for uid in cache.nodes[node].pods.keys() & self._evicting.keys():
            self._evicting[uid].add(pod.uid)

    async def _evict(self, victim: Pod, pod: Pod) -> None:
        _log.info("preempting pod %s on %s for %s", victim, victim.node, pod)
        try:
            with suppress(NotFoundError):
                await self._mark(victim, pod)
                await self.handle.client.delete(PODS, victim.key, uid=victim.uid)
                message = f"Preempted by pod {pod.uid} on node {victim.node}"
                self.handle.record(victim.obj, "Preempted", message)
        except KubeError as error:
            _log.warning("can't preempt pod %s: %s", victim, error)
            for uid in self._evicting.pop(victim.uid, ()):
                self.handle.wake(uid)

    async def _mark(self, victim: Pod, pod: Pod) -> None:
        """Adds the DisruptionTarget condition to the victim. The UID protects a new pod of the same name."""
        condition = {
            "type": "DisruptionTarget",
            "status": "True",
            "reason": "PreemptionByScheduler",
            "message": f"{pod.spec['schedulerName']}: making room for a pod of higher priority",
            "lastTransitionTime": timestamp(),
        }
        patch = {"metadata": {"uid": victim.uid}, "status": {"conditions": [condition]}}
        await self.handle.client.patch(PODS, victim.key, patch, subresource="status", kind=STRATEGIC)
