"""Where a pod's rules about other pods, and theirs about it, let it go."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import orjson

from pytest_schedtest.bundled.descheduler.node_sets import NodeIndex, NodeSet, union
from pytest_schedtest.bundled.descheduler.snapshot import Node, Resident, Snapshot
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.selectors import selects

Mark = tuple[str, str, str]
"""A namespace, a label's key and its value, by which pods and terms find each other. Empty is any."""


def _marks(pod: Resident) -> Iterator[Mark]:
    for namespace in (pod.namespace, ""):
        yield namespace, "", ""
        for key, value in pod.labels.items():
            yield namespace, key, value


class _Tally:
    """Some pods, by the topology domains that they are in."""

    def __init__(self, key: str, index: NodeIndex) -> None:
        self.by_node: Counter[Node] = Counter()
        self._by_domain: Counter[str] = Counter()
        self._nodes: NodeSet = 0
        self._key = key
        self._index = index

    def add(self, node: Node, sign: int = 1) -> None:
        if (domain := node.labels.get(self._key)) is not None:
            self.by_node[node] += sign
            self._by_domain[domain] += sign
            nodes = self._index.labelled(self._key, domain)
            self._nodes = self._nodes | nodes if self._by_domain[domain] else self._nodes & ~nodes

    def nodes(self, *, less_one_on: Node | None) -> NodeSet:
        """Every node of those domains."""
        domain = less_one_on.labels.get(self._key) if less_one_on else None
        if domain is not None and self._by_domain[domain] == 1:
            return self._nodes & ~self._index.labelled(self._key, domain)
        return self._nodes


class _Term:
    """A selector of pods with a topology key. All the pods that have such a term share one."""

    def __init__(self, written: Obj, namespace: str, snapshot: Snapshot, index: NodeIndex) -> None:
        self.key: str = written["topologyKey"]
        self.selected = _Tally(self.key, index)
        self.repelling = _Tally(self.key, index)
        """The pods that have it as anti-affinity."""
        self._selector = written.get("labelSelector")
        self._namespace_selector = written.get("namespaceSelector")
        self._namespaces = written.get("namespaces") or [namespace] * (self._namespace_selector is None)
        self._namespace_labels = snapshot.namespace_labels

    def selects(self, pod: Resident) -> bool:
        return selects(self._selector, pod.labels) and (
            pod.namespace in self._namespaces
            or selects(self._namespace_selector, self._namespace_labels.get(pod.namespace, {}))
        )

    def ways_to_find(self) -> Iterator[set[Mark]]:
        """Sets of marks. A pod that it selects has exactly one mark of each."""
        namespaces = self._namespaces if self._namespace_selector is None else [""]
        selector = self._selector or {}
        wanted = [(key, [value]) for key, value in (selector.get("matchLabels") or {}).items()]
        wanted += [
            (r["key"], r["values"]) for r in selector.get("matchExpressions") or () if r["operator"] == "In"
        ]
        for key, values in wanted or [("", [""])]:
            yield {(namespace, key, value) for namespace in namespaces for value in values}


@dataclass(frozen=True)
class Spread:
    """A topology spread constraint as it applies to one pod. It is equal for pods that it treats alike."""

    term: _Term
    nodes: NodeSet
    """The nodes whose pods and domains count."""
    max_skew: int
    is_hard: bool
    index: NodeIndex

    @property
    def key(self) -> str:
        return self.term.key

    def includes(self, pod: Resident, node: Node) -> bool:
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


class Neighbours:
    """Required pod affinity and anti-affinity, and spread, among some pods. A pod does not count itself."""

    def __init__(self, pods: Sequence[Resident], snapshot: Snapshot, index: NodeIndex) -> None:
        self._snapshot = snapshot
        self._index = index
        self._terms: dict[bytes, _Term] = {}
        self._terms_by_mark: dict[Mark, list[_Term]] = defaultdict(list)
        self._homes = {pod: snapshot.by_name[pod.node] for pod in pods}
        for pod, home in self._homes.items():
            for term in self._own(pod, "podAntiAffinity"):
                term.repelling.add(home)

    def avoided_by(self, pod: Resident) -> NodeSet:
        """Returns the nodes that the pod's own anti-affinity rules out."""
        home, found = self._homes.get(pod), 0
        for term in self._own(pod, "podAntiAffinity"):
            found |= term.selected.nodes(less_one_on=home if term.selects(pod) else None)
        return found

    def repelled_from(self, pod: Resident) -> NodeSet:
        """Returns the nodes that its own anti-affinity or that of other pods rules out."""
        home, own, found = self._homes.get(pod), self._own(pod, "podAntiAffinity"), self.avoided_by(pod)
        for term in self._selecting(pod):
            found |= term.repelling.nodes(less_one_on=home if term in own else None)
        return found

    def attracted_to(self, pod: Resident) -> NodeSet:
        terms = self._own(pod, "podAffinity")
        if not terms:
            return self._index.all
        # The scheduler wants one pod that meets every term, so the terms' selectors are taken together.
        written = pod.required("podAffinity")
        if len({orjson.dumps({**term, "topologyKey": ""}) for term in written}) > 1:
            return 0
        is_own_peer = terms[0].selects(pod)
        home = self._homes.get(pod)
        near = [term.selected.nodes(less_one_on=home if is_own_peer else None) for term in terms]
        is_first = is_own_peer and not any(near)
        found = self._index.all
        for term, nodes in zip(terms, near, strict=True):
            found &= self._index.keyed(term.key) if is_first else nodes
        return found

    def within_skew(self, pod: Resident) -> NodeSet:
        found = self._index.all
        for constraint in pod.spec.get("topologySpreadConstraints") or ():
            if constraint["whenUnsatisfiable"] == "DoNotSchedule":
                found &= self._within_skew(pod, constraint)
        return found

    def move(self, pod: Resident, destination: Node | None) -> None:
        tallies = [term.selected for term in self._selecting(pod)]
        tallies += [term.repelling for term in self._own(pod, "podAntiAffinity")]
        home = self._homes.pop(pod)
        for tally in tallies:
            tally.add(home, -1)
            if destination:
                tally.add(destination)
        if destination:
            self._homes[pod] = destination

    def spread(self, pod: Resident, constraint: Obj) -> Spread:
        """A node counts only if it has the keys of all the pod's constraints that are as hard as this one."""
        index, key, selector = self._index, constraint["topologyKey"], constraint.get("labelSelector")
        counted = index.all
        for other in pod.spec["topologySpreadConstraints"]:
            if other["whenUnsatisfiable"] == constraint["whenUnsatisfiable"]:
                counted &= index.keyed(other["topologyKey"])
        if constraint.get("nodeAffinityPolicy") != "Ignore":
            counted &= index.wanted_by(pod)
        if constraint.get("nodeTaintsPolicy") == "Honor":
            counted &= index.tolerated_by(pod)
        alike = {
            name: pod.labels[name] for name in constraint.get("matchLabelKeys") or () if name in pod.labels
        }
        if selector is not None and alike:
            selector = {**selector, "matchLabels": {**(selector.get("matchLabels") or {}), **alike}}
        term = self._term({"topologyKey": key, "labelSelector": selector}, pod.namespace)
        is_hard = constraint["whenUnsatisfiable"] == "DoNotSchedule"
        return Spread(term, counted, constraint["maxSkew"], is_hard, index)

    def _within_skew(self, pod: Resident, constraint: Obj) -> NodeSet:
        spread, home = self.spread(pod, constraint), self._homes.get(pod)
        counts = spread.counts()
        if home and spread.includes(pod, home):
            counts[home.labels[spread.key]] -= 1
        nodes_by_count = spread.nodes_by_count(counts)
        least = min(nodes_by_count) if len(counts) >= constraint.get("minDomains", 1) else 0
        most = least + spread.max_skew - (1 if spread.term.selects(pod) else 0)
        return union(nodes for count, nodes in nodes_by_count.items() if count <= most)

    def _own(self, pod: Resident, kind: str) -> list[_Term]:
        if "affinity" not in pod.spec:
            return []
        return list(dict.fromkeys(self._term(written, pod.namespace) for written in pod.required(kind) or ()))

    def _selecting(self, pod: Resident) -> list[_Term]:
        marks = _marks(pod) if self._terms else ()
        return [term for mark in marks for term in self._terms_by_mark.get(mark, ()) if term.selects(pod)]

    def _term(self, written: Obj, namespace: str) -> _Term:
        signature = orjson.dumps([written, namespace])
        if signature not in self._terms:
            term = self._terms[signature] = _Term(written, namespace, self._snapshot, self._index)
            pods = self._pods_by_mark
            for mark in min(term.ways_to_find(), key=lambda marks: sum(len(pods[mark]) for mark in marks)):
                self._terms_by_mark[mark].append(term)
                for pod in filter(term.selects, pods[mark]):
                    if home := self._homes.get(pod):
                        term.selected.add(home)
        return self._terms[signature]

    @cached_property
    def _pods_by_mark(self) -> dict[Mark, list[Resident]]:
        found: dict[Mark, list[Resident]] = defaultdict(list)
        for pod in self._homes:
            for mark in _marks(pod):
                found[mark].append(pod)
        return found
