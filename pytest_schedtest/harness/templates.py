"""The target's say in every pod and node."""

from collections.abc import Sequence
from typing import Any

from pytest_schedtest.kube.objects import Obj, dig, merge_patch

IMAGE = "sched.test/pause"
HELPER = "schedtest-gang-"
"""Begins the names of the gang driver's own objects, which no selector or request pattern sees."""

_WORKLOADS = frozenset(
    {"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "ReplicationController"}
)


class Templates:
    """What a manifest sets itself wins. Tolerations and taints add up.

    A pod that names no scheduler gets the first of `scheduler_names`. Other schedulers' pods are left alone.
    """

    def __init__(self, scheduler_names: Sequence[str], pod: Obj, node: Obj) -> None:
        self._scheduler_names = scheduler_names
        self._pod = merge_patch({"spec": {"schedulerName": scheduler_names[0]}}, pod)
        self.node = node

    def apply(self, manifest: Obj) -> Obj:
        kind = manifest["kind"] if "." not in manifest["apiVersion"] else ""
        if kind == "Pod":
            return self._for_pod(manifest)
        if kind == "Node":
            return _over(self.node, manifest, "taints")
        if kind in _WORKLOADS and isinstance(template := dig(manifest, "spec", "template"), dict):
            return {**manifest, "spec": {**manifest["spec"], "template": self._for_pod(template)}}
        return manifest

    def _for_pod(self, pod: Obj) -> Obj:
        if dig(pod, "spec", "schedulerName") not in (None, *self._scheduler_names):
            return pod
        return _over(self._pod, pod, "tolerations")


def _over(template: Obj, own: Obj, added: str) -> Obj:
    merged: Obj = merge_patch(template, own)
    parts: list[Any] = [dig(source, "spec", added) for source in (own, template)]
    if all(isinstance(part, list) for part in parts):
        merged["spec"] = {**merged["spec"], added: parts[0] + parts[1]}
    return merged
