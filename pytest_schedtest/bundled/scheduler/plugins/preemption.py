"""Makes room for a pod by deleting pods of lower priority."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from pytest_schedtest.bundled.scheduler.plugins.victims import Candidate, find_victims
from pytest_schedtest.bundled.scheduler.sdk import (
    Diagnosis,
    Handle,
    Node,
    Plugin,
    Pod,
    Preemptor,
    Refusal,
    State,
    Wake,
)
from pytest_schedtest.files.validation import Model
from pytest_schedtest.kube.resources import BUDGETS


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
        self.preemptor = Preemptor(handle, self.name)

    def wakes_on(self) -> Iterable[Wake]:
        """Returns no queueing hints, because the plugins that refused the preemptor already requeue it."""
        return []

    def post_filter(self, pod: Pod, state: State, diagnosis: Diagnosis) -> str | None:
        cache = self.handle.cache
        if pod.spec.get("preemptionPolicy") == "Never":
            return None
        nominee = cache.nominees.get(pod.uid)
        resolvable = [name for name, refusal in diagnosis.nodes.items() if refusal.resolvable]
        names = sorted(resolvable, key=lambda name: not nominee or name != nominee.node)  # Nominated first.
        candidates = self._search(pod, state, [cache.nodes[name] for name in names], diagnosis)
        if names:
            self.handle.metrics.preemptions.inc()
        if not candidates:
            return None
        chosen = min(candidates, key=Candidate.cost)
        self.preemptor.make_room(pod, chosen.node, chosen.victims)
        return chosen.node

    def may_preempt(self, pod: Pod, other: Pod) -> bool:
        return other.priority < pod.priority and not self.handle.is_protected(other, pod)

    def _search(self, pod: Pod, state: State, nodes: list[Node], diagnosis: Diagnosis) -> list[Candidate]:
        share = len(nodes) * self.args.min_candidate_nodes_percentage // 100
        enough = max(share, self.args.min_candidate_nodes_absolute, 1)
        budgets, is_leaving = list(self._budgets.values()), self.preemptor.is_leaving
        candidates: list[Candidate] = []
        for node in nodes:
            lower = [other for other in node.pods.values() if self.may_preempt(pod, other)]
            if kept := [other for other in lower if other.unsupported and not is_leaving(other)]:
                lower = [other for other in lower if other not in kept]
                diagnosis.nodes[node.name] = _mention_unsupported(diagnosis.nodes[node.name], kept)
            if not lower:
                continue
            found = find_victims(
                node, lower, budgets, is_leaving, lambda n: self.handle.refusal_on(pod, state, n)
            )
            if isinstance(found, Refusal):
                diagnosis.plugins.add(found.plugin)  # If this plugin stops refusing, preemption may work.
                continue
            candidates.append(found)
            if len(candidates) >= enough and any(not candidate.pdb_violations for candidate in candidates):
                break
        return candidates


def _mention_unsupported(refusal: Refusal, kept: list[Pod]) -> Refusal:
    """Adds to a node's refusal why some of its pods of lower priority are not preempted."""
    fields = ", ".join(sorted({field for pod in kept for field in pod.unsupported}))
    why = f"pods with {fields} are not preempted, because this scheduler does not support that"
    return replace(refusal, reason=f"{refusal.reason} ({why})")
