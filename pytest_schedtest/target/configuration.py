"""Reads the profiles of a KubeSchedulerConfiguration as kube-scheduler does."""

from typing import Any

from pytest_schedtest.kube.objects import Obj, dig

KIND = "KubeSchedulerConfiguration"
DEFAULT_NAME = "default-scheduler"


def is_extended_resource(name: str) -> bool:
    """Whether it is outside `kubernetes.io`. Only such a resource can be ignored, so never cpu or memory."""
    return "/" in name and "kubernetes.io/" not in name and not name.startswith("requests.")


def ignored_by_profile(configuration: Obj) -> dict[str, set[str]]:
    """Each profile's name, with the resources that it does not count. `GROUP/*` stands for a whole group.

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
    """A malformed configuration is for the scheduler to refuse, so a value that is no list is left out."""
    value = dig(holder, key)
    return value if isinstance(value, list) else []
