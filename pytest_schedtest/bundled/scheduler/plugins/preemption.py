"""Makes room for a pod by deleting pods of lower priority."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from pytest_schedtest.bundled.scheduler.plugins.victims import Candidate, find_victims
from pytest_schedtest.bundled.scheduler.sdk import Diagnosis, Handle, Node, Plugin, Pod, Refusal, State, Wake
from pytest_schedtest.files.validation import Model
from pytest_schedtest.kube.client import STRATEGIC
from pytest_schedtest.kube.errors import KubeError, NotFoundError
from pytest_schedtest.kube.objects import timestamp
from pytest_schedtest.kube.resources import BUDGETS, PODS

_log = logging.getLogger(__name__)


class _Arguments(Model):
    min_candidate_nodes_percentage: Annotated[int, Field(ge=0, le=100)] = 10
    min_candidate_nodes_absolute: Annotated[int, Field(ge=0)] = 100


class DefaultPreemption(Plugin):
    """Preempts pods of lower priority, choosing anew in each attempt. Terminating pods are not victims.

    A pod with a field that this scheduler does not understand is never a victim.
    """

    name = "DefaultPreemption"
    arguments = _Arguments
    args: _Arguments

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self._budgets = handle.watch(BUDGETS)
        self._evicting: dict[str, set[str]] = {}
        """For the UID of each victim, the UIDs of the pods that wait for it to go."""

    def wakes_on(self) -> Iterable[Wake]:
        """Returns no queueing hints, because the plugins that refused the preemptor already requeue it."""
        return []

    def post_filter(self, pod: Pod, state: State, diagnosis: Diagnosis) -> str | None:
        cache = self.handle.cache
        if pod.spec.get("preemptionPolicy") == "Never":
            return None
        self._evicting = {uid: waiters for uid, waiters in self._evicting.items() if uid in cache.pods}
        nominee = cache.nominees.get(pod.uid)
        resolvable = [name for name, refusal in diagnosis.nodes.items() if refusal.resolvable]
        names = sorted(resolvable, key=lambda name: not nominee or name != nominee.node)  # Nominated first.
        candidates = self._search(pod, state, [cache.nodes[name] for name in names], diagnosis)
        if names:
            self.handle.metrics.preemptions.inc()
        if not candidates:
            return None
        chosen = min(candidates, key=Candidate.cost)
        self._make_room(pod, chosen)
        return chosen.node

    def may_preempt(self, pod: Pod, other: Pod) -> bool:
        return other.priority < pod.priority

    def is_leaving(self, pod: Pod) -> bool:
        return pod.terminating or pod.uid in self._evicting

    def _search(self, pod: Pod, state: State, nodes: list[Node], diagnosis: Diagnosis) -> list[Candidate]:
        share = len(nodes) * self.args.min_candidate_nodes_percentage // 100
        enough = max(share, self.args.min_candidate_nodes_absolute, 1)
        budgets = list(self._budgets.values())
        candidates: list[Candidate] = []
        for node in nodes:
            lower = [other for other in node.pods.values() if self.may_preempt(pod, other)]
            if kept := [other for other in lower if other.unsupported and not self.is_leaving(other)]:
                lower = [other for other in lower if other not in kept]
                diagnosis.nodes[node.name] = _mention_unsupported(diagnosis.nodes[node.name], kept)
            if not lower:
                continue
            found = find_victims(
                node, lower, budgets, self.is_leaving, lambda n: self.handle.refusal_on(pod, state, n)
            )
            if isinstance(found, Refusal):
                diagnosis.plugins.add(found.plugin)  # If this plugin stops refusing, preemption may work.
                continue
            candidates.append(found)
            if len(candidates) >= enough and any(not candidate.pdb_violations for candidate in candidates):
                break
        return candidates

    def _make_room(self, pod: Pod, chosen: Candidate) -> None:
        handle = self.handle
        for other in list(handle.cache.nominees.values()):
            if other.node == chosen.node and other.priority < pod.priority:
                handle.withdraw_nomination(other)
        if chosen.victims:
            handle.metrics.victims.observe(len(chosen.victims))
        for victim in chosen.victims:
            # A pod that waits at Permit is not deleted. It only loses its reservation.
            if not handle.reject(victim.uid, self.name, f"preempted by {pod}", retry=True):
                self._evicting[victim.uid] = set()
                handle.spawn(self._evict(victim, pod), f"preempt {victim}")
        for uid in handle.cache.nodes[chosen.node].pods.keys() & self._evicting.keys():
            self._evicting[uid].add(pod.uid)

    async def _evict(self, victim: Pod, pod: Pod) -> None:
        _log.info("preempting pod %s on %s for %s", victim, victim.node, pod)
        try:
            with suppress(NotFoundError):
                await self.mark(victim, pod)
                await self.handle.client.delete(PODS, victim.key, uid=victim.uid)
                message = f"Preempted by pod {pod.uid} on node {victim.node}"
                self.handle.record(victim.obj, "Preempted", message)
        except KubeError as error:
            _log.warning("can't preempt pod %s: %s", victim, error)
            for uid in self._evicting.pop(victim.uid, ()):
                self.handle.wake(uid)

    async def mark(self, victim: Pod, pod: Pod) -> None:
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


def _mention_unsupported(refusal: Refusal, kept: list[Pod]) -> Refusal:
    """Adds to a node's refusal why some of its pods of lower priority are not preempted."""
    fields = ", ".join(sorted({field for pod in kept for field in pod.unsupported}))
    why = f"pods with {fields} are not preempted, because this scheduler does not support that"
    return replace(refusal, reason=f"{refusal.reason} ({why})")
