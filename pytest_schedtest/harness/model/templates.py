"""Builds minimal manifests, and applies the target's templates to manifests."""

from collections.abc import Sequence
from typing import Any

from pytest_schedtest.kube.devices import DEVICE_GROUP
from pytest_schedtest.kube.objects import Obj, dig, merge_patch
from pytest_schedtest.kube.resources import PODS, Resource

IMAGE = "sched.test/pause"
GANG_DRIVER_PREFIX = "schedtest-gang-"
"""The name prefix of the gang permit driver's own objects, which selectors and request filters skip."""

_WORKLOADS = frozenset(
    {"Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "ReplicationController"}
)


def new_manifest(resource: Resource, name: str, **keys: Any) -> Obj:
    return {"apiVersion": resource.api_version, "kind": resource.kind, "metadata": {"name": name}, **keys}


def plain_pod(name: str, spec: Obj) -> Obj:
    """Returns the manifest of a pod that the harness creates for its own use."""
    plain = {"containers": [{"name": "main", "image": IMAGE}], "automountServiceAccountToken": False}
    return new_manifest(PODS, name, spec=plain | spec)


class Templates:
    """Merges the target's templates into manifests. The manifest wins; tolerations and taints add up.

    A pod that names no scheduler gets the first of `scheduler_names`. Other schedulers' pods are left alone.
    """

    def __init__(
        self, scheduler_names: Sequence[str], pod: Obj, node: Obj, claim: Obj, canary: Obj | None = None
    ) -> None:
        self._scheduler_names = scheduler_names
        self._pod = merge_patch({"spec": {"schedulerName": scheduler_names[0]}}, pod)
        self.node = node
        self.claim = claim
        self.canary = canary or {}

    def apply(self, manifest: Obj) -> Obj:
        kind = manifest["kind"] if "." not in manifest["apiVersion"] else ""
        if kind == "Pod":
            return self._for_pod(manifest)
        if (manifest["apiVersion"].partition("/")[0], manifest["kind"]) == (DEVICE_GROUP, "ResourceClaim"):
            return merge_patch(self.claim, manifest)  # type: ignore[no-any-return]
        if kind == "Node":
            return _apply_template(self.node, manifest, "taints")
        if kind in _WORKLOADS and isinstance(template := dig(manifest, "spec", "template"), dict):
            return {**manifest, "spec": {**manifest["spec"], "template": self._for_pod(template)}}
        return manifest

    def _for_pod(self, pod: Obj) -> Obj:
        if dig(pod, "spec", "schedulerName") not in (None, *self._scheduler_names):
            return pod
        return _apply_template(self._pod, pod, "tolerations")


def _apply_template(template: Obj, own: Obj, additive_key: str) -> Obj:
    merged: Obj = merge_patch(template, own)
    parts: list[Any] = [dig(source, "spec", additive_key) for source in (own, template)]
    if all(isinstance(part, list) for part in parts):
        merged["spec"] = {**merged["spec"], additive_key: parts[0] + parts[1]}
    return merged
