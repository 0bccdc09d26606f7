"""Applies `nodeSelector`, and required and preferred node affinity."""

from collections.abc import Hashable

import orjson

from pytest_schedtest.bundled.scheduler.config import Unsupported
from pytest_schedtest.bundled.scheduler.interface import Skip
from pytest_schedtest.bundled.scheduler.plugins.node_filter import NodeFilter
from pytest_schedtest.bundled.scheduler.plugins.scaling import normalized
from pytest_schedtest.bundled.scheduler.sdk import SKIP, Node, Pod, State
from pytest_schedtest.files.validation import Model
from pytest_schedtest.kube.objects import Obj, labels_of
from pytest_schedtest.kube.selectors import has_labels, meets_term, selects_node


class _Arguments(Model):
    added_affinity: Unsupported = None


class NodeAffinity(NodeFilter):
    """Refuses a node unless it matches both the pod's selector and its required affinity."""

    name = "NodeAffinity"
    weight = 2
    arguments = _Arguments

    def signature(self, pod: Pod) -> Hashable:
        return orjson.dumps([pod.spec.get("nodeSelector"), pod.required("nodeAffinity")])

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        return None if pod.spec.get("nodeSelector") or pod.required("nodeAffinity") is not None else SKIP

    def refusal_reason(self, pod: Pod, node: Obj) -> str:
        reason = "node(s) didn't match the pod's node affinity or selector"
        return "" if matches_node_affinity(pod, node) else reason

    def pre_score(self, pod: Pod, state: State) -> Skip | None:
        return None if pod.preferred("nodeAffinity") else SKIP

    def score(self, pod: Pod, state: State, node: Node) -> float:
        terms = pod.preferred("nodeAffinity")
        return sum(term["weight"] for term in terms if meets_term(term["preference"], node.obj))

    def normalize_score(self, scores: list[float]) -> list[float]:
        return normalized(scores)


def matches_node_affinity(pod: Pod, node: Obj) -> bool:
    selector = pod.spec.get("nodeSelector") or {}
    return has_labels(selector, labels_of(node)) and selects_node(pod.required("nodeAffinity"), node)
