"""Applies pod affinity and anti-affinity, both the incoming pod's and that of the existing pods."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from pytest_schedtest.bundled.scheduler.interface import Skip
from pytest_schedtest.bundled.scheduler.plugins import pod_terms
from pytest_schedtest.bundled.scheduler.plugins.pod_terms import AffinityTerm, Domain
from pytest_schedtest.bundled.scheduler.plugins.scaling import normalized
from pytest_schedtest.bundled.scheduler.sdk import SKIP, Handle, Node, Plugin, Pod, Refusal, State, Wake
from pytest_schedtest.files.validation import Model
from pytest_schedtest.kube.objects import Key, Obj, labels_of
from pytest_schedtest.kube.resources import NAMESPACES, NODES, PODS


class _Arguments(Model):
    hard_pod_affinity_weight: Annotated[int, Field(ge=0, le=100)] = 1
    ignore_preferred_terms_of_existing_pods: bool = False


class AffinityRules:
    """Matches the required terms of an incoming pod against other pods, and their terms against it."""

    def __init__(self, pod: Pod, namespaces: Mapping[Key, Obj]) -> None:
        self.pod = pod
        self.affinity = pod_terms.affinity(pod)
        self.anti_affinity = pod_terms.anti_affinity(pod)
        self._namespaces = namespaces

    def is_affine_to(self, other: Pod) -> bool:
        """Returns whether `other` matches all of the pod's affinity terms, as kube-scheduler requires."""
        return bool(self.affinity) and all(term.matches(other, self._namespaces) for term in self.affinity)

    def own_conflicts(self, other: Pod) -> list[AffinityTerm]:
        """Returns the incoming pod's anti-affinity terms that select the other pod."""
        return [term for term in self.anti_affinity if term.matches(other, self._namespaces)]

    def their_conflicts(self, other: Pod) -> list[AffinityTerm]:
        """Returns the other pod's anti-affinity terms that select the incoming pod."""
        return [term for term in pod_terms.anti_affinity(other) if term.matches(self.pod, self._namespaces)]

    def effect_of(self, other: Pod | None) -> object:
        """Returns all the facts about `other` that affect the incoming pod, or None if there are none."""
        if other is None:
            return None
        terms = [term.written for term in self.own_conflicts(other) + self.their_conflicts(other)]
        is_affine = self.is_affine_to(other)
        return (other.node, is_affine, terms) if is_affine or terms else None


@dataclass
class _DomainCounts:
    """Counts the pods in each topology domain that satisfy the affinity, and those that conflict."""

    rules: AffinityRules
    affine: Counter[Domain] = field(default_factory=Counter)
    conflicting: Counter[Domain] = field(default_factory=Counter)

    def count_own_terms(self, other: Pod, labels: Mapping[str, str], sign: int = 1) -> None:
        if self.rules.is_affine_to(other):
            _count(self.affine, self.rules.affinity, labels, sign)
        _count(self.conflicting, self.rules.own_conflicts(other), labels, sign)

    def supposing(self, node: Node) -> "_DomainCounts":
        counts = _DomainCounts(self.rules, self.affine.copy(), self.conflicting.copy())
        for other, sign in node.supposed:
            counts.count_own_terms(other, node.labels, sign)
            _count(counts.conflicting, self.rules.their_conflicts(other), node.labels, sign)
        counts.affine = +counts.affine
        return counts


def _count(counter: Counter[Domain], terms: list[AffinityTerm], labels: Mapping[str, str], sign: int) -> None:
    for domain in filter(None, (term.domain(labels) for term in terms)):
        counter[domain] += sign


class InterPodAffinity(Plugin):
    """Filters and scores nodes by pod affinity and anti-affinity."""

    name = "InterPodAffinity"
    weight = 2
    arguments = _Arguments
    args: _Arguments

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self._namespaces = handle.watch(NAMESPACES)
        self._cache = handle.cache

    def wakes_on(self) -> Iterable[Wake]:
        return [
            Wake(PODS, self.pod_matters),
            Wake(NODES, self.node_matters),
            Wake(NAMESPACES, self.namespace_matters),
        ]

    def pod_matters(self, pod: Pod, old: Pod | None, new: Pod | None) -> bool:
        """Queueing hint: returns whether another pod's change affects this pod's affinity or conflicts."""
        rules = AffinityRules(pod, self._namespaces)
        if old is None:  # A new pod helps only if it satisfies the affinity.
            return new is not None and rules.is_affine_to(new)
        return rules.effect_of(old) != rules.effect_of(new)

    def node_matters(self, pod: Pod, old: Obj | None, new: Obj | None) -> bool:
        """Queueing hint: returns whether a node was added or deleted, or changed a topology label in use."""
        if old is None or new is None:  # A deleted node's pods no longer count in their domains.
            return True
        before, now = labels_of(old), labels_of(new)
        if before == now:
            return False
        pods = (pod, *self._cache.with_affinity.values(), *self._cache.nominees.values())
        terms = pod_terms.affinity(pod) + [term for each in pods for term in pod_terms.anti_affinity(each)]
        return any(before.get(term.key) != now.get(term.key) for term in terms)

    def namespace_matters(self, _: Pod, old: Obj | None, new: Obj | None) -> bool:
        """Queueing hint: returns whether any namespace's labels changed, since a term may select them."""
        return (old and labels_of(old)) != (new and labels_of(new))

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        rules = AffinityRules(pod, self._namespaces)
        counts = state[self.name] = _DomainCounts(rules)
        has_terms = rules.affinity or rules.anti_affinity
        if has_terms:
            related = self._cache.matching(lambda p: rules.is_affine_to(p) or bool(rules.own_conflicts(p)))
            for other, labels in self._with_node_labels(related):
                counts.count_own_terms(other, labels)
        for other, labels in self._with_node_labels(self._cache.with_affinity.values()):
            _count(counts.conflicting, rules.their_conflicts(other), labels, 1)
        nominee_conflicts = any(map(rules.their_conflicts, self._cache.nominees.values()))
        return None if has_terms or counts.conflicting or nominee_conflicts else SKIP

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        counts: _DomainCounts = state[self.name].supposing(node) if node.supposed else state[self.name]
        domains = [term.domain(node.labels) for term in counts.rules.affinity]
        # The first pod of a group with affinity to itself may go to any node that has the topology keys.
        is_first = not counts.affine and counts.rules.is_affine_to(pod)
        if not all(domain and (is_first or counts.affine[domain]) for domain in domains):
            return Refusal("node(s) didn't match the pod's affinity rules")
        if any(counts.conflicting[domain] > 0 for domain in node.labels.items()):
            return Refusal("node(s) didn't satisfy anti-affinity rules", resolvable=True)
        return None

    def pre_score(self, pod: Pod, state: State) -> Skip | None:
        weights: Counter[Domain] = Counter()
        own, hard_weight = pod_terms.preferred(pod), self.args.hard_pod_affinity_weight
        for term in own:
            selected = self._cache.matching(partial(term.matches, namespaces=self._namespaces))
            for _, labels in self._with_node_labels(selected):
                weights[term.domain(labels) or ("", "")] += term.weight
        if own or not self.args.ignore_preferred_terms_of_existing_pods:
            for other, labels in self._with_node_labels(self._cache.with_affinity.values()):
                hard = [term._replace(weight=hard_weight) for term in pod_terms.affinity(other)]
                for term in pod_terms.preferred(other) + hard:
                    if term.matches(pod, self._namespaces):
                        weights[term.domain(labels) or ("", "")] += term.weight
        state[f"{self.name}/score"] = weights
        return None if weights else SKIP

    def score(self, pod: Pod, state: State, node: Node) -> float:
        return sum(state[f"{self.name}/score"][domain] for domain in node.labels.items())

    def normalize_score(self, scores: list[float]) -> list[float]:
        return normalized(scores)

    def _with_node_labels(self, pods: Iterable[Pod]) -> Iterator[tuple[Pod, Mapping[str, str]]]:
        """Yields each pod whose node exists, with that node's labels."""
        nodes = self._cache.nodes
        return ((pod, nodes[pod.node].labels) for pod in pods if pod.node in nodes)
