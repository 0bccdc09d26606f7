"""Keeps a pod off nodes whose kubelet does not declare a feature that the pod uses."""

from collections.abc import Hashable

from pytest_schedtest.bundled.scheduler.interface import Skip
from pytest_schedtest.bundled.scheduler.plugins.node_filter import NodeFilter
from pytest_schedtest.bundled.scheduler.sdk import SKIP, Pod, State
from pytest_schedtest.kube.objects import Obj, dig

_RESTART_ALL = "RestartAllContainersOnContainerExits"
_HOST_NETWORK_IN_USER_NAMESPACE = "UserNamespacesHostNetworkSupport"
_BIND_MOUNT_OPTIONS = "VolumeBindMountOptions"


class NodeDeclaredFeatures(NodeFilter):
    """Refuses a node whose `status.declaredFeatures` lacks a feature that the pod needs.

    The API server stores the fields that need a feature only if that feature's gate is on. So on a cluster
    without those gates no pod needs anything, and its nodes need not declare anything.
    """

    name = "NodeDeclaredFeatures"

    def signature(self, pod: Pod) -> Hashable:
        return _needed_features(pod.spec)

    def pre_filter(self, pod: Pod, state: State) -> Skip | None:
        return None if _needed_features(pod.spec) else SKIP

    def refusal_reason(self, pod: Pod, node: Obj) -> str:
        missing = _needed_features(pod.spec) - _features_of(node)
        return f"node(s) didn't declare the feature {min(missing)}" if missing else ""


def _needed_features(spec: Obj) -> frozenset[str]:
    needed = set()
    if spec.get("hostNetwork") and spec.get("hostUsers") is False:
        needed.add(_HOST_NETWORK_IN_USER_NAMESPACE)
    for kind in ("containers", "initContainers", "ephemeralContainers"):
        for container in spec.get(kind) or ():
            for rule in container.get("restartPolicyRules") or ():
                if rule.get("action") == "RestartAllContainers":
                    needed.add(_RESTART_ALL)
            for mount in container.get("volumeMounts") or ():
                if mount.get("bindMountOptions"):
                    needed.add(_BIND_MOUNT_OPTIONS)
    return frozenset(needed)


def _features_of(node: Obj) -> set[str]:
    features = set(dig(node, "status", "declaredFeatures") or ())
    if str(dig(node, "status", "nodeInfo", "kubeletVersion")).startswith("v1.35."):
        # 1.35 has this feature, but its kubelet never declares it, and its scheduler does not ask for it.
        features.add(_HOST_NETWORK_IN_USER_NAMESPACE)
    return features
