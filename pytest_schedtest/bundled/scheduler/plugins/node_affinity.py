"""`nodeSelector`, and node affinity both required and preferred."""

from collections.abc import Hashable

import orjson

from pytest_schedtest.bundled.scheduler.config import Unsupported
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import SKIP, Skip, State
from pytest_schedtest.bundled.scheduler.plugins.node_rule import NodeRule
from pytest_schedtest.bundled.scheduler.plugins.scaling import stretch
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.files.validation import Model
from pytest_schedtest.kube.objects import Obj, labels_of
from pytest_schedtest.kube.selectors import has_labels, meets_term, selects_node


class _Arguments(Model):
    added_affinity: Unsupported = None


class NodeAffinity(NodeRule):
    """The selector and the affinity must both hold."""

    name = "NodeAffinity"
    weight = 2
    arguments = _Arguments

    def signature(self, pod: Pod) -> Hashable:
        return orjson.dumps([pod.spec.get("nodeSelector"), pod.required("nodeAffinity")])

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        return None if pod.spec.get("nodeSelector") or pod.required("nodeAffinity") is not None else SKIP

    def objection(self, pod: Pod, node: Obj) -> str:
        return "" if is_wanted(pod, node) else "node(s) didn't match the pod's node affinity or selector"

    def pre_score(self, pod: Pod, state: State) -> Skip | None:
        return None if pod.preferred("nodeAffinity") else SKIP

    def score(self, pod: Pod, state: State, node: Node) -> float:
        wishes = pod.preferred("nodeAffinity")
        return sum(wish["weight"] for wish in wishes if meets_term(wish["preference"], node.obj))

    def normalize_score(self, scores: list[float]) -> list[float]:
        return stretch(scores)


def is_wanted(pod: Pod, node: Obj) -> bool:
    selector = pod.spec.get("nodeSelector") or {}
    return has_labels(selector, labels_of(node)) and selects_node(pod.required("nodeAffinity"), node)
