"""Applies a pod's `spec.nodeName`."""

from collections.abc import Hashable

from pytest_schedtest.bundled.scheduler.interface import Skip
from pytest_schedtest.bundled.scheduler.plugins.node_filter import NodeFilter
from pytest_schedtest.bundled.scheduler.sdk import SKIP, Pod, State
from pytest_schedtest.kube.objects import Obj, name_of
from pytest_schedtest.kube.pods import node_of


class NodeName(NodeFilter):
    """Refuses every node but `spec.nodeName`. Such pods are never queued, but plugins may filter them."""

    name = "NodeName"

    def signature(self, pod: Pod) -> Hashable:
        return node_of(pod.obj)

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        return None if node_of(pod.obj) else SKIP

    def refusal_reason(self, pod: Pod, node: Obj) -> str:
        return "" if node_of(pod.obj) in ("", name_of(node)) else "node(s) had another name"
