"""Finds the nodes that pod affinity, anti-affinity and topology spread allow for a pod."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import orjson

from pytest_schedtest.bundled.descheduler.fit.node_sets import NodeIndex, NodeSet, union
from pytest_schedtest.bundled.descheduler.snapshot import ClusterSnapshot, NodeInfo, PlacedPod
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.selectors import required_labels, selects

LabelKey = tuple[str, str, str]
"""A namespace, a label key and its value, which index pods and terms. An empty part matches any."""


def _label_keys(pod: PlacedPod) -> Iterator[LabelKey]:
    for namespace in (pod.namespace, ""):
        yield namespace, "", ""
        for key, value in pod.labels.items():
            yield namespace, key, value


class _PodsByDomain:
    """Counts a set of pods in each topology domain of one key."""

    def __init__(self, key: str, index: NodeIndex) -> None:
        self.by_node: Counter[NodeInfo] = Counter()
        self._by_domain: Counter[str] = Counter()
        self._nodes: NodeSet = 0
        self._key = key
        self._index = index

    def add(self, node: NodeInfo, sign: int = 1) -> None:
        if (domain := node.labels.get(self._key)) is not None:
            self.by_node[node] += sign
            self._by_domain[domain] += sign
            nodes = self._index.labelled(self._key, domain)
            self._nodes = self._nodes | nodes if self._by_domain[domain] else self._nodes & ~nodes

    def nodes(self, *, less_one_on: NodeInfo | None) -> NodeSet:
        """Returns the nodes of every domain that has a pod. One pod on `less_one_on` is not counted."""
        domain = less_one_on.labels.get(self._key) if less_one_on else None
        if domain is not None and self._by_domain[domain] == 1:
            return self._nodes & ~self._index.labelled(self._key, domain)
        return self._nodes


class _SharedTerm:
    """A pod selector with a topology key. All the pods that have the same term share one instance."""

    def __init__(self, written: Obj, namespace: str, snapshot: ClusterSnapshot, index: NodeIndex) -> None:
        self.key: str = written["topologyKey"]
        self.selected = _PodsByDomain(self.key, index)
        self.anti_affine = _PodsByDomain(self.key, index)
        """The pods that have this term as anti-affinity."""
        self._selector = written.get("labelSelector")
        self._namespace_selector = written.get("namespaceSelector")
        default_namespaces = [namespace] if self._namespace_selector is None else []
        self._namespaces = written.get("namespaces") or default_namespaces
        self._namespace_labels = snapshot.namespace_labels

    def selects(self, pod: PlacedPod) -> bool:
        return selects(self._selector, pod.labels) and (
            pod.namespace in self._namespaces
            or selects(self._namespace_selector, self._namespace_labels.get(pod.namespace, {}))
        )

    def key_sets(self) -> Iterator[set[LabelKey]]:
        """Yields sets of index keys. Every pod that the term selects has exactly one key of each set."""
        namespaces = self._namespaces if self._namespace_selector is None else [""]
        for key, values in required_labels(self._selector or {}) or [("", [""])]:
            yield {(namespace, key, value) for namespace in namespaces for value in values}


@dataclass(frozen=True)
class SpreadRule:
    """A topology spread constraint as it applies to one pod. Pods that it treats alike get equal rules."""

    term: _SharedTerm
    nodes: NodeSet
    """The nodes whose pods and domains count."""
    max_skew: int
    is_hard: bool
    index: NodeIndex

    @property
    def key(self) -> str:
        return self.term.key

    def includes(self, pod: PlacedPod, node: NodeInfo) -> bool:
        return bool(node.bit & self.nodes) and self.term.selects(pod)

    def counts(self) -> Counter[str]:
        """Returns the number of selected pods in each domain. Empty domains may be missing."""
        counts: Counter[str] = Counter()
        for node, count in self.term.selected.by_node.items():
            if node.bit & self.nodes:
                counts[node.labels[self.key]] += count
        return counts

    def nodes_by_count(self, counts: Counter[str]) -> dict[int, NodeSet]:
        """Groups the nodes by the number of pods in their domain."""
        found: dict[int, NodeSet] = defaultdict(int)
        for domain, count in counts.items():
            found[count] |= self.index.labelled(self.key, domain) & self.nodes
        if empty := self.nodes & ~union(found.values()):
            found[0] |= empty
        return found


class PodTopology:
    """Evaluates required pod affinity, anti-affinity and spread. A pod never counts itself."""

    def __init__(self, pods: Sequence[PlacedPod], snapshot: ClusterSnapshot, index: NodeIndex) -> None:
        self._snapshot = snapshot
        self._index = index
        self._terms: dict[bytes, _SharedTerm] = {}
        self._terms_by_key: dict[LabelKey, list[_SharedTerm]] = defaultdict(list)
        self._node_of = {pod: snapshot.by_name[pod.node] for pod in pods}
        for pod, home in self._node_of.items():
            for term in self._own(pod, "podAntiAffinity"):
                term.anti_affine.add(home)

    def own_conflicts(self, pod: PlacedPod) -> NodeSet:
        """Returns the nodes that the pod's own anti-affinity rules out."""
        home, found = self._node_of.get(pod), 0
        for term in self._own(pod, "podAntiAffinity"):
            found |= term.selected.nodes(less_one_on=home if term.selects(pod) else None)
        return found

    def anti_affinity_conflicts(self, pod: PlacedPod) -> NodeSet:
        """Returns the nodes ruled out by the pod's own anti-affinity or by that of other pods."""
        home, own, found = self._node_of.get(pod), self._own(pod, "podAntiAffinity"), self.own_conflicts(pod)
        for term in self._selecting(pod):
            found |= term.anti_affine.nodes(less_one_on=home if term in own else None)
        return found

    def within_affinity(self, pod: PlacedPod) -> NodeSet:
        terms = self._own(pod, "podAffinity")
        if not terms:
            return self._index.all
        # The scheduler needs one pod that matches every term. Only equal selectors are evaluated here.
        written = pod.required("podAffinity")
        if len({orjson.dumps({**term, "topologyKey": ""}) for term in written}) > 1:
            return 0
        selects_itself = terms[0].selects(pod)
        home = self._node_of.get(pod)
        near = [term.selected.nodes(less_one_on=home if selects_itself else None) for term in terms]
        is_first = selects_itself and not any(near)
        found = self._index.all
        for term, nodes in zip(terms, near, strict=True):
            found &= self._index.keyed(term.key) if is_first else nodes
        return found

    def within_skew(self, pod: PlacedPod) -> NodeSet:
        found = self._index.all
        for constraint in pod.spec.get("topologySpreadConstraints") or ():
            if constraint["whenUnsatisfiable"] == "DoNotSchedule":
                found &= self._within_skew(pod, constraint)
        return found

    def move(self, pod: PlacedPod, destination: NodeInfo | None) -> None:
        counters = [term.selected for term in self._selecting(pod)]
        counters += [term.anti_affine for term in self._own(pod, "podAntiAffinity")]
        home = self._node_of.pop(pod)
        for counter in counters:
            counter.add(home, -1)
            if destination:
                counter.add(destination)
        if destination:
            self._node_of[pod] = destination

    def spread(self, pod: PlacedPod, constraint: Obj) -> SpreadRule:
        """Returns the SpreadRule for one of the pod's topology spread constraints."""
        index, key, selector = self._index, constraint["topologyKey"], constraint.get("labelSelector")
        counted = index.all
        # A node counts only if it has the keys of all the constraints with this `whenUnsatisfiable`.
        for other in pod.spec["topologySpreadConstraints"]:
            if other["whenUnsatisfiable"] == constraint["whenUnsatisfiable"]:
                counted &= index.keyed(other["topologyKey"])
        if constraint.get("nodeAffinityPolicy") != "Ignore":
            counted &= index.matching_affinity_of(pod)
        if constraint.get("nodeTaintsPolicy") == "Honor":
            counted &= index.tolerated_by(pod)
        label_keys = constraint.get("matchLabelKeys") or ()
        alike = {name: pod.labels[name] for name in label_keys if name in pod.labels}
        if selector is not None and alike:
            selector = {**selector, "matchLabels": {**(selector.get("matchLabels") or {}), **alike}}
        term = self._term({"topologyKey": key, "labelSelector": selector}, pod.namespace)
        is_hard = constraint["whenUnsatisfiable"] == "DoNotSchedule"
        return SpreadRule(term, counted, constraint["maxSkew"], is_hard, index)

    def _within_skew(self, pod: PlacedPod, constraint: Obj) -> NodeSet:
        spread, home = self.spread(pod, constraint), self._node_of.get(pod)
        counts = spread.counts()
        if home and spread.includes(pod, home):
            counts[home.labels[spread.key]] -= 1
        nodes_by_count = spread.nodes_by_count(counts)
        least = min(nodes_by_count) if len(counts) >= constraint.get("minDomains", 1) else 0
        most = least + spread.max_skew - (1 if spread.term.selects(pod) else 0)
        return union(nodes for count, nodes in nodes_by_count.items() if count <= most)

    def _own(self, pod: PlacedPod, kind: str) -> list[_SharedTerm]:
        if "affinity" not in pod.spec:
            return []
        return list(dict.fromkeys(self._term(written, pod.namespace) for written in pod.required(kind) or ()))

    def _selecting(self, pod: PlacedPod) -> list[_SharedTerm]:
        keys = _label_keys(pod) if self._terms else ()
        return [term for key in keys for term in self._terms_by_key.get(key, ()) if term.selects(pod)]

    def _term(self, written: Obj, namespace: str) -> _SharedTerm:
        signature = orjson.dumps([written, namespace])
        if signature not in self._terms:
            term = self._terms[signature] = _SharedTerm(written, namespace, self._snapshot, self._index)
            pods = self._pods_by_key
            for key in min(term.key_sets(), key=lambda keys: sum(len(pods[key]) for key in keys)):
                self._terms_by_key[key].append(term)
                for pod in filter(term.selects, pods[key]):
                    if home := self._node_of.get(pod):
                        term.selected.add(home)
        return self._terms[signature]

    @cached_property
    def _pods_by_key(self) -> dict[LabelKey, list[PlacedPod]]:
        found: dict[LabelKey, list[PlacedPod]] = defaultdict(list)
        for pod in self._node_of:
            for key in _label_keys(pod):
                found[key].append(pod)
        return found
