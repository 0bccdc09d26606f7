"""Applies topology spread constraints."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from pytest_schedtest.bundled.scheduler.cache import Cache
from pytest_schedtest.bundled.scheduler.config import Unsupported
from pytest_schedtest.bundled.scheduler.interface import Skip
from pytest_schedtest.bundled.scheduler.plugins.node_affinity import matches_node_affinity
from pytest_schedtest.bundled.scheduler.plugins.scaling import normalized
from pytest_schedtest.bundled.scheduler.sdk import SKIP, Node, Plugin, Pod, Refusal, State, Wake
from pytest_schedtest.files.validation import Model
from pytest_schedtest.kube.objects import Obj, labels_of
from pytest_schedtest.kube.resources import NODES, PODS
from pytest_schedtest.kube.selectors import has_labels, selects
from pytest_schedtest.kube.taints import untolerated

HARD, SOFT = "DoNotSchedule", "ScheduleAnyway"


class _Arguments(Model):
    defaulting_type: Literal["List"] = "List"
    default_constraints: Unsupported = None


class SpreadConstraint:
    """A pod's topology spread constraint. A node counts only if it has all the topology `keys`."""

    def __init__(self, pod: Pod, written: Obj, keys: set[str]) -> None:
        self.key: str = written["topologyKey"]
        self.max_skew: int = written["maxSkew"]
        self.min_domains: int = written.get("minDomains") or 1
        self.counts: Counter[str] = Counter()
        self._pod, self._written, self._keys = pod, written, keys
        label_keys = written.get("matchLabelKeys") or ()
        self._shared = {key: pod.labels[key] for key in label_keys if key in pod.labels}
        self._least: list[tuple[str, int]] = []

    def selects(self, other: Pod) -> bool:
        return (
            other.namespace == self._pod.namespace
            and selects(self._written.get("labelSelector"), other.labels)
            and has_labels(self._shared, other.labels)
        )

    def counts_pod(self, other: Pod | None) -> bool:
        return other is not None and not other.terminating and self.selects(other)

    def domain(self, node: Obj | None) -> str | None:
        """Returns the node's topology domain, or None if the constraint does not count the node."""
        if node is None or not self._keys <= labels_of(node).keys():
            return None
        if self._written.get("nodeAffinityPolicy") != "Ignore" and not matches_node_affinity(self._pod, node):
            return None
        if self._written.get("nodeTaintsPolicy") == "Honor" and untolerated(node, self._pod.tolerations):
            return None
        return labels_of(node)[self.key]

    def count_pods(self, cache: Cache) -> None:
        domains = {name: self.domain(node.obj) for name, node in cache.nodes.items()}
        self.counts = Counter({domain: 0 for domain in domains.values() if domain is not None})
        for other in cache.matching(self.selects):
            if (domain := domains.get(other.node)) is not None and not other.terminating:
                self.counts[domain] += 1
        self._least = self.counts.most_common()[:-3:-1]

    def skew_on(self, node: Node) -> float:
        """Returns the skew of the node's domain if the pod were placed there."""
        domain = node.labels[self.key]
        count = self.counts[domain]
        if node.supposed and self.domain(node.obj) is not None:
            count += sum(sign for other, sign in node.supposed if self.counts_pod(other))
        elsewhere = [number for name, number in self._least if name != domain]
        least = min([count, *elsewhere]) if len(self.counts) >= self.min_domains else 0
        return count - least + (1 if self.selects(self._pod) else 0)


def constraints_of(pod: Pod, when_unsatisfiable: str) -> list[SpreadConstraint]:
    constraints = pod.spec.get("topologySpreadConstraints") or ()
    written = [each for each in constraints if each["whenUnsatisfiable"] == when_unsatisfiable]
    return [SpreadConstraint(pod, each, {c["topologyKey"] for c in written}) for each in written]


class PodTopologySpread(Plugin):
    """Filters and scores by a pod's own spread constraints. Unlike kube-scheduler, it has no defaults."""

    name = "PodTopologySpread"
    weight = 2
    arguments = _Arguments

    def wakes_on(self) -> Iterable[Wake]:
        return [Wake(PODS, self.pod_matters), Wake(NODES, self.node_matters)]

    def pod_matters(self, pod: Pod, old: Pod | None, new: Pod | None) -> bool:
        """Queueing hint: returns whether a pod that a hard constraint counts has come, gone or moved."""
        return any(
            (old.node if old and c.counts_pod(old) else None)
            != (new.node if new and c.counts_pod(new) else None)
            for c in constraints_of(pod, HARD)
        )

    def node_matters(self, pod: Pod, old: Obj | None, new: Obj | None) -> bool:
        """Queueing hint: returns whether a node came, went or changed domain, which may lower the skew."""

        def position(constraint: SpreadConstraint, node: Obj | None) -> object:
            return node and (constraint.domain(node), labels_of(node).get(constraint.key))

        return any(position(each, old) != position(each, new) for each in constraints_of(pod, HARD))

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        state[self.name] = self._counted(pod, HARD)
        return None if state[self.name] else SKIP

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        constraints: list[SpreadConstraint] = state[self.name]
        if any(constraint.key not in node.labels for constraint in constraints):
            return Refusal("node(s) lacked a label that the pod spreads by")
        if any(constraint.skew_on(node) > constraint.max_skew for constraint in constraints):
            return Refusal("node(s) didn't match the pod's topology spread constraints", resolvable=True)
        return None

    def pre_score(self, pod: Pod, state: State) -> Skip | None:
        state[f"{self.name}/score"] = self._counted(pod, SOFT)
        return None if state[f"{self.name}/score"] else SKIP

    def score(self, pod: Pod, state: State, node: Node) -> float:
        """Returns the weighted count of matching pods in the node's domains. A missing key scores worst."""
        constraints: list[SpreadConstraint] = state[f"{self.name}/score"]
        return sum(
            math.log(len(c.counts) + 2)
            * (c.counts[node.labels[c.key]] if c.key in node.labels else c.counts.total() + 1)
            for c in constraints
        )

    def normalize_score(self, scores: list[float]) -> list[float]:
        return normalized(scores, lowest_wins=True)

    def _counted(self, pod: Pod, when_unsatisfiable: str) -> list[SpreadConstraint]:
        constraints = constraints_of(pod, when_unsatisfiable)
        for constraint in constraints:
            constraint.count_pods(self.handle.cache)
        return constraints
