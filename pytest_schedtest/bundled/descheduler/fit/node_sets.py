"""Represents a set of nodes as the bits of an integer, and indexes the nodes by label and by taint.

A check of every node then takes a few integer operations, so a pod that fits nowhere costs no more than one
that fits on the first node.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_

import orjson

from pytest_schedtest.bundled.descheduler.snapshot import NodeInfo
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.selectors import meets
from pytest_schedtest.kube.taints import blocks_placement, tolerates

NodeSet = int
ANY_NODE: NodeSet = ~0

_NAME = "the node's name"  # No label has this key.


def union(sets: Iterable[NodeSet]) -> NodeSet:
    return reduce(or_, sets, 0)


class NodeIndex:
    """Finds nodes by their labels and taints, which no eviction changes."""

    def __init__(self, nodes: Sequence[NodeInfo]) -> None:
        self.all: NodeSet = (1 << len(nodes)) - 1
        self._labelled: dict[str, dict[str, NodeSet]] = defaultdict(lambda: defaultdict(int))
        self._keyed: dict[str, NodeSet] = defaultdict(int)
        self._tainted: dict[tuple[str, str, str], NodeSet] = defaultdict(int)
        self._tolerated: dict[bytes, NodeSet] = {}
        for node in nodes:
            for key, value in (*node.labels.items(), (_NAME, node.name)):
                self._labelled[key][value] |= node.bit
                self._keyed[key] |= node.bit
            for taint in node.obj["spec"].get("taints") or ():
                if blocks_placement(taint):
                    self._tainted[taint["key"], taint.get("value", ""), taint["effect"]] |= node.bit

    def labelled(self, key: str, value: str) -> NodeSet:
        return self._labelled[key].get(value, 0)

    def keyed(self, key: str) -> NodeSet:
        return self._keyed[key]

    def meeting(self, requirements: Iterable[Obj]) -> NodeSet:
        found = self.all
        for requirement in requirements:
            found &= self._meeting(requirement)
        return found

    def selected(self, selector: Obj | None) -> NodeSet:
        """Applies a NodeSelector. A missing one selects every node, and an empty term selects none."""
        if selector is None:
            return self.all
        found = 0
        for term in selector.get("nodeSelectorTerms") or ():
            fields = [{**field, "key": _NAME} for field in term.get("matchFields") or ()]
            if requirements := [*(term.get("matchExpressions") or ()), *fields]:
                found |= self.meeting(requirements)
        return found

    def matching_affinity_of(self, pod: Pod) -> NodeSet:
        """Returns the nodes that match the pod's node selector and its required node affinity."""
        found = self.selected(pod.required("nodeAffinity"))
        for key, value in (pod.spec.get("nodeSelector") or {}).items():
            found &= self.labelled(key, value)
        return found

    def tolerated_by(self, pod: Pod) -> NodeSet:
        signature = orjson.dumps(pod.tolerations)
        if signature not in self._tolerated:
            blocked = 0
            for (key, value, effect), nodes in self._tainted.items():
                taint = {"key": key, "value": value, "effect": effect}
                if not any(tolerates(toleration, taint) for toleration in pod.tolerations):
                    blocked |= nodes
            self._tolerated[signature] = self.all & ~blocked
        return self._tolerated[signature]

    def _meeting(self, requirement: Obj) -> NodeSet:
        key, operator = requirement["key"], requirement["operator"]
        if operator in ("Exists", "DoesNotExist"):
            found = self.keyed(key)
        elif operator in ("In", "NotIn"):
            found = union(self.labelled(key, value) for value in requirement.get("values") or ())
        else:
            values = self._labelled[key].items()
            found = union(nodes for value, nodes in values if meets([requirement], {key: value}))
        return ~found if operator in ("NotIn", "DoesNotExist") else found
