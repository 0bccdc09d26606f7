"""Pod affinity and anti-affinity, the pod's own and that of the pods already placed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import SKIP, Plugin, Refusal, Skip, State, Wake
from pytest_schedtest.bundled.scheduler.plugins.pod_terms import Domain, Term, attracting, repelling, wishes
from pytest_schedtest.bundled.scheduler.plugins.scaling import stretch
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.files.validation import Model
from pytest_schedtest.kube.objects import Key, Obj, labels_of
from pytest_schedtest.kube.resources import NAMESPACES, NODES, PODS


class _Arguments(Model):
    hard_pod_affinity_weight: Annotated[int, Field(ge=0, le=100)] = 1
    ignore_preferred_terms_of_existing_pods: bool = False


class Relations:
    """How other pods bear on one pod."""

    def __init__(self, pod: Pod, namespaces: Mapping[Key, Obj]) -> None:
        self.pod = pod
        self.attracting = attracting(pod)
        self.repelling = repelling(pod)
        self._namespaces = namespaces

    def is_peer(self, other: Pod) -> bool:
        """As in kube-scheduler, one pod must match all the affinity terms."""
        return bool(self.attracting) and all(
            term.matches(other, self._namespaces) for term in self.attracting
        )

    def shuns(self, other: Pod) -> list[Term]:
        return [term for term in self.repelling if term.matches(other, self._namespaces)]

    def is_shunned_by(self, other: Pod) -> list[Term]:
        return [term for term in repelling(other) if term.matches(self.pod, self._namespaces)]

    def bearing(self, other: Pod | None) -> object:
        """All that matters about another pod. It is false if nothing does."""
        if other is None:
            return None
        terms = [term.written for term in self.shuns(other) + self.is_shunned_by(other)]
        is_peer = self.is_peer(other)
        return (other.node, is_peer, terms) if is_peer or terms else None


@dataclass
class _Census:
    relations: Relations
    peers: Counter[Domain] = field(default_factory=Counter)
    enemies: Counter[Domain] = field(default_factory=Counter)

    def count(
        self, counter: Counter[Domain], terms: Iterable[Term], labels: Mapping[str, str], sign: int = 1
    ) -> None:
        for domain in filter(None, (term.domain(labels) for term in terms)):
            counter[domain] += sign

    def count_own_terms(self, other: Pod, labels: Mapping[str, str], sign: int = 1) -> None:
        if self.relations.is_peer(other):
            self.count(self.peers, self.relations.attracting, labels, sign)
        self.count(self.enemies, self.relations.shuns(other), labels, sign)

    def supposing(self, node: Node) -> "_Census":
        census = _Census(self.relations, self.peers.copy(), self.enemies.copy())
        for other, sign in node.supposed:
            census.count_own_terms(other, node.labels, sign)
            census.count(census.enemies, self.relations.is_shunned_by(other), node.labels, sign)
        census.peers = +census.peers
        return census


class InterPodAffinity(Plugin):
    """The first of a group of pods that attract each other may go to any node with the topology keys."""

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
        """Even a peer's going may help, if it was the last; only an enemy's coming can't."""
        relations = Relations(pod, self._namespaces)
        if old is None:
            return new is not None and relations.is_peer(new)
        return relations.bearing(old) != relations.bearing(new)

    def node_matters(self, pod: Pod, old: Obj | None, new: Obj | None) -> bool:
        """A deleted node takes its pods out of their domains."""
        if old is None or new is None:
            return True
        before, now = labels_of(old), labels_of(new)
        if before == now:
            return False
        others = (term for other in self._cache.with_affinity.values() for term in repelling(other))
        nominees = (term for other in self._cache.nominees.values() for term in repelling(other))
        return any(
            before.get(t.key) != now.get(t.key)
            for t in (*attracting(pod), *repelling(pod), *others, *nominees)
        )

    def namespace_matters(self, _: Pod, old: Obj | None, new: Obj | None) -> bool:
        """Its own namespace's labels matter too, to the terms of other pods."""
        return (old and labels_of(old)) != (new and labels_of(new))

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        relations = Relations(pod, self._namespaces)
        census = state[self.name] = _Census(relations)
        has_terms = relations.attracting or relations.repelling
        if has_terms:
            related = self._cache.matching(
                lambda other: relations.is_peer(other) or bool(relations.shuns(other))
            )
            for other, labels in self._located(related):
                census.count_own_terms(other, labels)
        for other, labels in self._located(self._cache.with_affinity.values()):
            census.count(census.enemies, relations.is_shunned_by(other), labels)
        shunned = any(map(relations.is_shunned_by, self._cache.nominees.values()))
        return None if has_terms or census.enemies or shunned else SKIP

    def filter(self, pod: Pod, state: State, node: Node) -> Refusal | None:
        census: _Census = state[self.name].supposing(node) if node.supposed else state[self.name]
        domains = [term.domain(node.labels) for term in census.relations.attracting]
        is_first = not census.peers and census.relations.is_peer(pod)
        if not all(domain and (is_first or census.peers[domain]) for domain in domains):
            return Refusal("node(s) didn't match the pod's affinity rules")
        if any(census.enemies[domain] > 0 for domain in node.labels.items()):
            return Refusal("node(s) didn't satisfy anti-affinity rules", resolvable=True)
        return None

    def pre_score(self, pod: Pod, state: State) -> Skip | None:
        weights: Counter[Domain] = Counter()
        own = wishes(pod)
        for term in own:
            for _, labels in self._located(
                self._cache.matching(partial(term.matches, namespaces=self._namespaces))
            ):
                weights[term.domain(labels) or ("", "")] += term.weight
        if own or not self.args.ignore_preferred_terms_of_existing_pods:
            for other, labels in self._located(self._cache.with_affinity.values()):
                hard = [
                    term._replace(weight=self.args.hard_pod_affinity_weight) for term in attracting(other)
                ]
                for term in (term for term in wishes(other) + hard if term.matches(pod, self._namespaces)):
                    weights[term.domain(labels) or ("", "")] += term.weight
        state[f"{self.name}/score"] = weights
        return None if weights else SKIP

    def score(self, pod: Pod, state: State, node: Node) -> float:
        return sum(state[f"{self.name}/score"][domain] for domain in node.labels.items())

    def normalize_score(self, scores: list[float]) -> list[float]:
        return stretch(scores)

    def _located(self, pods: Iterable[Pod]) -> Iterator[tuple[Pod, Mapping[str, str]]]:
        """Each with its node's labels, if that node exists."""
        nodes = self._cache.nodes
        return ((pod, nodes[pod.node].labels) for pod in pods if pod.node in nodes)
