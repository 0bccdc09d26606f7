"""Taints: those that bar a pod, and those that only discourage it."""

from collections.abc import Hashable
from typing import Any

import orjson

from pytest_schedtest.bundled.scheduler.handle import Handle
from pytest_schedtest.bundled.scheduler.nodes import Node
from pytest_schedtest.bundled.scheduler.plugin import SKIP, Skip, State
from pytest_schedtest.bundled.scheduler.plugins.node_rule import NodeRule
from pytest_schedtest.bundled.scheduler.plugins.scaling import stretch
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.objects import Obj, name_of
from pytest_schedtest.kube.resources import NODES
from pytest_schedtest.kube.taints import untolerated

_SOFT = ("PreferNoSchedule",)


class TaintToleration(NodeRule):
    """Scores only while some node has a PreferNoSchedule taint."""

    name = "TaintToleration"
    weight = 3

    def __init__(self, handle: Handle, args: Any) -> None:
        super().__init__(handle, args)
        self._discouraging: set[str] = set()
        handle.watch(NODES, self._on_node)

    def signature(self, pod: Pod) -> Hashable:
        return orjson.dumps(pod.tolerations)

    def objection(self, pod: Pod, node: Obj) -> str:
        taints = untolerated(node, pod.tolerations)
        return f"node(s) had the untolerated taint {taints[0]['key']}" if taints else ""

    def pre_score(self, pod: Pod, state: State) -> Skip | None:
        return None if self._discouraging else SKIP

    def score(self, pod: Pod, state: State, node: Node) -> float:
        return len(untolerated(node.obj, pod.tolerations, _SOFT))

    def normalize_score(self, scores: list[float]) -> list[float]:
        return stretch(scores, lowest_wins=True)

    def _on_node(self, old: Obj | None, new: Obj | None) -> None:
        self._discouraging.discard(name_of(new or old or {}))
        if new and untolerated(new, (), _SOFT):
            self._discouraging.add(name_of(new))
