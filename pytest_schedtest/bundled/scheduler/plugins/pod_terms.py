"""The terms of pod affinity and anti-affinity."""

from collections.abc import Mapping
from typing import NamedTuple

from pytest_schedtest.bundled.scheduler.sdk import Pod
from pytest_schedtest.kube.objects import Key, Obj, labels_of
from pytest_schedtest.kube.selectors import selects

Domain = tuple[str, str]
"""A topology key and its value."""


class AffinityTerm(NamedTuple):
    """A PodAffinityTerm of `owner`. The API server has already merged `matchLabelKeys` into its selector."""

    owner: Pod
    written: Obj
    weight: int = 0

    @property
    def key(self) -> str:
        return str(self.written["topologyKey"])

    def domain(self, node_labels: Mapping[str, str]) -> Domain | None:
        value = node_labels.get(self.key)
        return None if value is None else (self.key, value)

    def matches(self, pod: Pod, namespaces: Mapping[Key, Obj]) -> bool:
        if not selects(self.written.get("labelSelector"), pod.labels):
            return False
        named, selector = self.written.get("namespaces") or (), self.written.get("namespaceSelector")
        if not named and selector is None:
            return pod.namespace == self.owner.namespace
        namespace = namespaces.get(("", pod.namespace))
        return pod.namespace in named or selects(selector, labels_of(namespace) if namespace else {})


def affinity(pod: Pod) -> list[AffinityTerm]:
    return [AffinityTerm(pod, term) for term in pod.required("podAffinity") or ()]


def anti_affinity(pod: Pod) -> list[AffinityTerm]:
    return [AffinityTerm(pod, term) for term in pod.required("podAntiAffinity") or ()]


def preferred(pod: Pod) -> list[AffinityTerm]:
    """Returns the preferred terms, with negative weights for anti-affinity."""
    return [
        AffinityTerm(pod, weighted["podAffinityTerm"], sign * weighted["weight"])
        for kind, sign in (("podAffinity", 1), ("podAntiAffinity", -1))
        for weighted in pod.preferred(kind)
    ]
