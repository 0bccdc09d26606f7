"""Reads the profiles of a KubeSchedulerConfiguration as kube-scheduler does."""

from typing import Any

from pytest_schedtest.kube.objects import Obj, dig

KIND = "KubeSchedulerConfiguration"
DEFAULT_NAME = "default-scheduler"


def is_extended_resource(name: str) -> bool:
    """Returns whether a resource is outside `kubernetes.io`. A scheduler can ignore only those."""
    return "/" in name and "kubernetes.io/" not in name and not name.startswith("requests.")


def ignored_by_profile(configuration: Obj) -> dict[str, set[str]]:
    """Maps each profile's name to the resources that it ignores. `GROUP/*` stands for a whole group.

    If the extenders have any resource that is `ignoredByScheduler`, those replace `ignoredResources` in every
    profile. `ignoredResourceGroups` holds either way.
    """
    left_to_extenders = [
        dig(resource, "name")
        for extender in _items(configuration, "extenders")
        for resource in _items(extender, "managedResources")
        if dig(resource, "ignoredByScheduler") is True
    ]
    profiles = _items(configuration, "profiles") or [{}]
    ignored = {}
    for profile in profiles:
        entries = _items(profile, "pluginConfig")
        fit = next((entry for entry in entries if dig(entry, "name") == "NodeResourcesFit"), None)
        args = dig(fit, "args")
        names = left_to_extenders or _items(args, "ignoredResources")
        groups = [f"{group}/*" for group in _items(args, "ignoredResourceGroups")]
        # Among several profiles, kube-scheduler refuses one that has no name.
        if name := dig(profile, "schedulerName") or (DEFAULT_NAME if len(profiles) == 1 else ""):
            ignored[str(name)] = {*map(str, names), *groups}
    return ignored


def _items(holder: Any, key: str) -> list[Any]:
    """Returns the list under `key`, or [] for any other value, which the scheduler itself will refuse."""
    value = dig(holder, key)
    return value if isinstance(value, list) else []
