"""Cordoned nodes."""

from collections.abc import Hashable

from pytest_schedtest.bundled.scheduler.plugins.node_rule import NodeRule
from pytest_schedtest.bundled.scheduler.pods import Pod
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.taints import tolerates

_CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}


class NodeUnschedulable(NodeRule):
    """A pod that tolerates the cordon's taint, as a DaemonSet's does, may still go there."""

    name = "NodeUnschedulable"

    def signature(self, pod: Pod) -> Hashable:
        return _is_exempt(pod)

    def objection(self, pod: Pod, node: Obj) -> str:
        return (
            "node(s) were unschedulable" if node["spec"].get("unschedulable") and not _is_exempt(pod) else ""
        )


def _is_exempt(pod: Pod) -> bool:
    return any(tolerates(toleration, _CORDON) for toleration in pod.tolerations)
