"""A pod's own `nodeName`."""

from collections.abc import Hashable

from pytest_schedtest.bundled.scheduler.plugin import SKIP, Skip, State
from pytest_schedtest.bundled.scheduler.plugins.node_rule import NodeRule
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.objects import Obj, name_of
from pytest_schedtest.kube.pods import node_of


class NodeName(NodeRule):
    """Such a pod never enters the queue, but a plugin may ask the filters about one."""

    name = "NodeName"

    def signature(self, pod: Pod) -> Hashable:
        return node_of(pod.obj)

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        return None if node_of(pod.obj) else SKIP

    def objection(self, pod: Pod, node: Obj) -> str:
        return "" if node_of(pod.obj) in ("", name_of(node)) else "node(s) had another name"
