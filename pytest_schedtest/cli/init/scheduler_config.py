"""Adapts the KubeSchedulerConfiguration of a scheduler that is built on kube-scheduler's framework."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import Any

from pytest_schedtest.cli.init.config_search import find_configuration, no_such_profile
from pytest_schedtest.cli.init.quoting import block, indented, literal, scalar
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.located import place_of
from pytest_schedtest.target.configuration import DEFAULT_NAME, KIND

_QUEUE_SORTS = ("Coscheduling", "QOSSort", "TopologicalSort")
"""The queue sort plugins of scheduler-plugins. A profile may have only one queue sort plugin."""
_SCORE_PLUGINS = ("NodeAffinity", "InterPodAffinity", "TaintToleration", "PodTopologySpread")
_PLUGINS_BY_FEATURE = {
    "device-admin-access": [("filter", "DynamicResources")],
    "device-prioritized-lists": [("filter", "DynamicResources")],
    "devices": [("filter", "DynamicResources")],
    "pod-affinity": [("filter", "InterPodAffinity")],
    "preemption": [("postFilter", "DefaultPreemption")],
    "preferences": [("score", name) for name in _SCORE_PLUGINS],
    "priority": [],
    "resize": [("filter", "NodeResourcesFit")],
    "topology-spread": [("filter", "PodTopologySpread")],
    "volume-capacity": [("filter", "VolumeBinding")],
    "volume-limits": [("filter", "NodeVolumeLimits")],
    "volumes": [("filter", "VolumeBinding")],
}
_TEST_SETTINGS = """\
clientConnection: {kubeconfig: "${kubeconfig}", qps: 5000, burst: 5000}
leaderElection:
  leaderElect: ${param.leaderElect}
  resourceName: "${schedulerName}"
  leaseDuration: 6s
  renewDeadline: 5s
  retryPeriod: 500ms
podInitialBackoffSeconds: 1
podMaxBackoffSeconds: 1"""
_REPLACED = ("clientConnection", "leaderElection", "podInitialBackoffSeconds", "podMaxBackoffSeconds")


@dataclass
class SchedulerConfig:
    """Holds the profiles and the other settings of a user's KubeSchedulerConfiguration."""

    settings: dict[str, Any]
    profiles: list[dict[str, Any]]
    main: int = 0
    """The index of the profile that schedules the scenarios' pods."""

    @property
    def profile(self) -> dict[str, Any]:
        return self.profiles[self.main]

    def own_name(self) -> str:
        """Returns the main profile's name, or '' if the only profile has the default name."""
        name = self.profile.get("schedulerName") or DEFAULT_NAME
        return "" if name == DEFAULT_NAME and len(self.profiles) == 1 else name

    def set_plugins(self, *, enabled: Sequence[str], disabled: Sequence[str]) -> None:
        """Enables and disables plugins in every profile, as all profiles must have the same queue sort."""
        if any(name in _QUEUE_SORTS for name in enabled):
            disabled = [*disabled, "PrioritySort"]
        for profile in self.profiles:
            for state, names in (("enabled", enabled), ("disabled", disabled)):
                for name in names:
                    if name not in _plugin_names(profile, "multiPoint", state):
                        plugins = profile["plugins"] = profile.get("plugins") or {}
                        point = plugins["multiPoint"] = plugins.get("multiPoint") or {}
                        point[state] = [*(point.get(state) or ()), {"name": name}]

    def notes(self) -> list[str]:
        """Returns messages for the user about the configuration's extenders and extra profiles."""
        notes = [
            f"It calls an extender at {extender.get('urlPrefix')}. Add a component that starts the extender, "
            "and use ${port.extender} as the port in both places."
            for extender in self.settings.get("extenders") or ()
        ]
        if len(self.profiles) > 1:
            notes.append(
                f"All {len(self.profiles)} profiles are kept, and the suites test {self.own_name()}. "
                "To test another, give --scheduler-name."
            )
        return notes

    def features(self) -> list[str]:
        """Returns kube-scheduler's features whose plugins are enabled, and `gang` for Coscheduling."""
        kept = [name for name, needs in _PLUGINS_BY_FEATURE.items() if all(starmap(self._is_enabled, needs))]
        enabled = (_plugin_names(self.profile, point, "enabled") for point in ("multiPoint", "permit"))
        gang = ["gang"] if any("Coscheduling" in names for names in enabled) else []
        return [*gang, "leader-election", *kept]

    def lines(self) -> list[str]:
        head = {"apiVersion": self.settings.get("apiVersion", "kubescheduler.config.k8s.io/v1"), "kind": KIND}
        rest = {key: value for key, value in self.settings.items() if key not in (*head, *_REPLACED)}
        lines = [*block(literal(head)), *_TEST_SETTINGS.splitlines()]
        lines += [*(block(literal(rest)) if rest else ()), "profiles:"]
        for index, profile in enumerate(self.profiles):
            name = '"${schedulerName}"'
            if index != self.main:
                name = scalar(literal(profile.get("schedulerName") or DEFAULT_NAME))
            lines.append(f"  - schedulerName: {name}")
            if settings := {key: value for key, value in profile.items() if key != "schedulerName"}:
                lines += indented(block(literal(settings)), 2)
            elif index == self.main:
                lines.append("    # plugins: {multiPoint: {enabled: [{name: MyPlugin}]}}")
        return lines

    def _is_enabled(self, point: str, plugin: str) -> bool:
        for where in (point, "multiPoint"):
            if plugin in _plugin_names(self.profile, where, "enabled"):
                return True
            if {plugin, "*"} & _plugin_names(self.profile, where, "disabled"):
                return False
        return True


def _plugin_names(profile: dict[str, Any], point: str, state: str) -> set[str]:
    entries = ((profile.get("plugins") or {}).get(point) or {}).get(state) or ()
    return {str(entry.get("name")) for entry in entries}


def read_configuration(path: Path, scheduler_name: str | None) -> SchedulerConfig:
    """Reads a KubeSchedulerConfiguration, to test the named profile or else the first. Raises InputError."""
    found = find_configuration(path, scheduler_name)
    try:
        return _validated(found.configuration, scheduler_name)
    except InputError as error:
        raise found.locate(error) from None


def _validated(written: dict[str, Any], scheduler_name: str | None) -> SchedulerConfig:
    _typed_field(written, "extenders", list)
    profiles = _typed_field(written, "profiles", list) or [{}]
    for profile in profiles:
        _typed_field(profile, "schedulerName", str)
        plugins = _typed_field(profile, "plugins", dict)
        for point in plugins:
            for state in ("enabled", "disabled"):
                _typed_field(_typed_field(plugins, point, dict), state, list)
    names = [profile.get("schedulerName") or DEFAULT_NAME for profile in profiles]
    if scheduler_name and scheduler_name not in names and len(profiles) > 1:
        raise no_such_profile(scheduler_name, names, place_of(written, "profiles"))
    settings = {key: value for key, value in written.items() if key != "profiles"}
    return SchedulerConfig(settings, profiles, names.index(scheduler_name) if scheduler_name in names else 0)


def _typed_field(holder: dict[str, Any], key: str, expected: type) -> Any:
    value = holder.get(key) or expected()
    has_bad_item = isinstance(value, list) and not all(isinstance(item, dict) for item in value)
    if has_bad_item or not isinstance(value, expected):
        wanted = {"list": "a list of mappings", "dict": "a mapping", "str": "text"}[expected.__name__]
        raise InputError(f"{key}: write {wanted}", place_of(holder, key))
    return value
