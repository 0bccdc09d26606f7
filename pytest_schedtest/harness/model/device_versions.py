"""What the device API needs on releases before 1.34: feature gates, and an older form of its objects."""

from pytest_schedtest.cluster.api_settings import ApiSettings
from pytest_schedtest.kube.devices import CLAIM_TEMPLATES, DEVICE_GROUP, RESOURCE_CLAIMS, RESOURCE_SLICES
from pytest_schedtest.kube.objects import Obj, dig, merge_patch
from pytest_schedtest.kube.versions import Version, VersionRange

DEVICE_RELEASES = VersionRange.parse(">=1.31")

_BEFORE_STABLE: dict[Version, tuple[str, list[str]]] = {
    (1, 31): ("v1alpha3", []),
    (1, 32): ("v1beta1", ["DRAAdminAccess"]),
    (1, 33): ("v1beta1", ["DRAAdminAccess", "DRAPrioritizedList"]),
}
"""The API version that each release's kube-scheduler uses, and its gates for what 1.34 has by default."""


def device_settings(release: Version) -> ApiSettings:
    """Returns the settings with which a release allocates devices."""
    if release[:2] not in _BEFORE_STABLE:
        return ApiSettings()
    version, gates = _BEFORE_STABLE[release[:2]]
    return ApiSettings(
        dict.fromkeys(["DynamicResourceAllocation", *gates], True), {f"{DEVICE_GROUP}/{version}": True}
    )


def for_release(manifest: Obj, release: Version) -> Obj:
    """Converts a manifest of resource.k8s.io/v1 to the version that a release serves."""
    if release[:2] not in _BEFORE_STABLE:
        return manifest
    version, spec = _BEFORE_STABLE[release[:2]][0], manifest["spec"]
    if manifest["kind"] == RESOURCE_SLICES.kind:
        spec = spec | {"devices": [_old_device(device, version) for device in spec.get("devices") or ()]}
    elif manifest["kind"] == RESOURCE_CLAIMS.kind:
        spec = _old_claim(spec)
    elif manifest["kind"] == CLAIM_TEMPLATES.kind:
        spec = spec | {"spec": _old_claim(spec["spec"])}
    return manifest | {"apiVersion": f"{DEVICE_GROUP}/{version}", "spec": spec}


def _old_device(device: Obj, version: str) -> Obj:
    basic = {key: value for key, value in device.items() if key != "name"}
    if version == "v1alpha3" and "capacity" in basic:
        basic["capacity"] = {name: one["value"] for name, one in basic["capacity"].items()}
    return {"name": device["name"], "basic": basic}


def _old_claim(spec: Obj) -> Obj:
    requests = dig(spec, "devices", "requests") or ()
    flat = [merge_patch(request, {"exactly": None, **request.get("exactly", {})}) for request in requests]
    return {**spec, "devices": {**spec.get("devices", {}), "requests": flat}}
