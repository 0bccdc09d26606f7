"""Cleans up manifests that were dumped from a cluster, as by `kubectl get -o yaml`."""

from collections.abc import Sequence

from pytest_schedtest.files.located import Map
from pytest_schedtest.kube.objects import Obj, dig, merge_patch

_SERVER_FIELDS = (
    "uid",
    "resourceVersion",
    "creationTimestamp",
    "generation",
    "managedFields",
    "selfLink",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
)
_STATUS_AFFECTS_PLACEMENT = frozenset(
    {"Node", "PersistentVolume", "PersistentVolumeClaim", "PodDisruptionBudget", "ResourceClaim"}
)
_JOB_UID_LABELS = ("controller-uid", "batch.kubernetes.io/controller-uid")


def is_dump(manifest: Obj) -> bool:
    return any(manifest["metadata"].get(key) for key in ("uid", "resourceVersion", "creationTimestamp"))


def without_server_fields(manifest: Obj) -> Obj:
    """Returns a copy without the metadata that only an API server may set."""
    cleaned: Obj = merge_patch(manifest, {"metadata": dict.fromkeys(_SERVER_FIELDS)})
    return cleaned


def forget_old_cluster(manifest: Obj) -> None:
    """Removes the status and the generated fields of a manifest that was dumped from a cluster, in place."""
    if not is_dump(manifest):
        return
    spec, is_built_in = manifest.get("spec"), "." not in manifest["apiVersion"].replace(".k8s.io", "")
    is_bound_pod = manifest["kind"] == "Pod" and dig(spec, "nodeName")
    if not is_built_in or not (is_bound_pod or manifest["kind"] in _STATUS_AFFECTS_PLACEMENT):
        manifest.pop("status", None)  # A check could take it for the answer of the component under test.
    if not is_built_in or not isinstance(spec, dict):
        return
    for pod_spec in (spec, dig(spec, "template", "spec")):
        if dig(pod_spec, "schedulerName") == "default-scheduler":
            del pod_spec["schedulerName"]  # The API server writes it into every pod that names no scheduler.
    if manifest["kind"] == "Service" and spec.get("clusterIP") != "None":
        for key in ("clusterIP", "clusterIPs"):
            spec.pop(key, None)
    if manifest["kind"] == "Job" and not spec.get("manualSelector"):
        _remove_generated_selector(manifest)


def _remove_generated_selector(job: Obj) -> None:
    """Removes a Job's generated selector and labels, whose old UID the API server would refuse."""
    job["spec"].pop("selector", None)
    for labels in (dig(job, "metadata", "labels"), dig(job, "spec", "template", "metadata", "labels")):
        if isinstance(labels, dict):
            for key in _JOB_UID_LABELS:
                labels.pop(key, None)


def owners_first(manifests: Sequence[Map]) -> list[Map]:
    """Returns the manifests in order, but with each object after its owners, whose new UIDs it needs."""
    missing = {str(m["metadata"]["uid"]) for m in manifests if m["metadata"].get("uid")}
    ordered: list[Map] = []
    waiting: dict[str, list[Map]] = {}
    for manifest in manifests:
        queue = [manifest]
        for current in queue:
            if owner := next((uid for uid in _owner_uids(current) if uid in missing), None):
                waiting.setdefault(owner, []).append(current)
                continue
            ordered.append(current)
            uid = str(current["metadata"].get("uid"))
            missing.discard(uid)
            queue += waiting.pop(uid, [])
    return ordered + [manifest for cycle in waiting.values() for manifest in cycle]


def _owner_uids(manifest: Obj) -> list[str]:
    owners = manifest["metadata"].get("ownerReferences")
    return [str(dig(owner, "uid")) for owner in owners] if isinstance(owners, list) else []
