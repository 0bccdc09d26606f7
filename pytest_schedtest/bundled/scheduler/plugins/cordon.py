"""Keeps pods off cordoned nodes."""

from collections.abc import Hashable

from pytest_schedtest.bundled.scheduler.plugins.node_filter import NodeFilter
from pytest_schedtest.bundled.scheduler.sdk import Pod
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.taints import tolerates

_CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}


class NodeUnschedulable(NodeFilter):
    """Refuses a cordoned node, unless the pod tolerates the cordon's taint, as a DaemonSet's pod does."""

    name = "NodeUnschedulable"

    def signature(self, pod: Pod) -> Hashable:
        return _tolerates_cordon(pod)

    def refusal_reason(self, pod: Pod, node: Obj) -> str:
        is_refused = node["spec"].get("unschedulable") and not _tolerates_cordon(pod)
        return "node(s) were unschedulable" if is_refused else ""


def _tolerates_cordon(pod: Pod) -> bool:
    return any(tolerates(toleration, _CORDON) for toleration in pod.tolerations)
