"""Applies taints and tolerations."""

from collections.abc import Hashable
from typing import Any

import orjson

from pytest_schedtest.bundled.scheduler.interface import Skip
from pytest_schedtest.bundled.scheduler.plugins.node_filter import NodeFilter
from pytest_schedtest.bundled.scheduler.plugins.scaling import normalized
from pytest_schedtest.bundled.scheduler.sdk import SKIP, Handle, Node, Pod, State
from pytest_schedtest.kube.objects import Obj, name_of
from pytest_schedtest.kube.resources import NODES
from pytest_schedtest.kube.taints import untolerated

_SOFT = ("PreferNoSchedule",)


class TaintToleration(NodeFilter):
    """Refuses nodes with taints that the pod does not tolerate, and scores by PreferNoSchedule taints."""

    name = "TaintToleration"
    weight = 3

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self._nodes_with_soft_taints: set[str] = set()
        handle.watch(NODES, self._on_node)

    def signature(self, pod: Pod) -> Hashable:
        return orjson.dumps(pod.tolerations)

    def refusal_reason(self, pod: Pod, node: Obj) -> str:
        taints = untolerated(node, pod.tolerations)
        return f"node(s) had the untolerated taint {taints[0]['key']}" if taints else ""

    def pre_score(self, pod: Pod, state: State) -> Skip | None:
        return None if self._nodes_with_soft_taints else SKIP

    def score(self, pod: Pod, state: State, node: Node) -> float:
        return len(untolerated(node.obj, pod.tolerations, _SOFT))

    def normalize_score(self, scores: list[float]) -> list[float]:
        return normalized(scores, lowest_wins=True)

    def _on_node(self, old: Obj | None, new: Obj | None) -> None:
        self._nodes_with_soft_taints.discard(name_of(new or old or {}))
        if new and untolerated(new, (), _SOFT):
            self._nodes_with_soft_taints.add(name_of(new))
