"""Decides which plugins a profile runs at each extension point, by kube-scheduler's rules."""

from dataclasses import dataclass
from typing import Any

from pytest_schedtest.bundled.scheduler.config import Plugins, PluginSet, ProfileConfig, SchedulerConfig
from pytest_schedtest.bundled.scheduler.plugin import Plugin
from pytest_schedtest.bundled.scheduler.plugins import DEFAULTS, find_plugin, plugin_names
from pytest_schedtest.files.errors import InputError, suggest
from pytest_schedtest.files.located import place_of, without
from pytest_schedtest.files.validation import file_key, validate

POINTS = tuple(point for point in Plugins.model_fields if point != "multi_point")

_PRE_POINTS = {"filter": "pre_filter", "score": "pre_score"}
_ALWAYS_ON = "SupportedFields"
# These kube-scheduler plugins are not implemented here, so a profile may only disable them.
_ABSENT = frozenset({"ImageLocality", "EBSLimits", "GCEPDLimits", "AzureDiskLimits", "CinderLimits"})


@dataclass(frozen=True)
class ResolvedProfile:
    """A validated profile with the defaults applied. `points` has the plugin names by extension point."""

    name: str
    percentage_to_score: int
    classes: dict[str, type[Plugin]]
    args: dict[str, Any]
    points: dict[str, list[str]]
    weights: dict[str, int]


def resolve_profiles(config: SchedulerConfig, document: Any) -> list[ResolvedProfile]:
    """Returns the configuration's profiles with their plugins. Raises InputError with a line number."""
    pairs = zip(config.profiles or [ProfileConfig()], document.get("profiles") or [{}], strict=True)
    profiles = [_ProfileResolver(*pair).resolve(config.percentage_of_nodes_to_score) for pair in pairs]
    if len({profile.points["queue_sort"][0] for profile in profiles}) > 1:
        problem = "all profiles share one queue; give them the same queueSort"
        raise InputError(problem, place_of(document, "profiles"))
    return profiles


def _implements(plugin: type[Plugin], point: str) -> bool:
    methods = ("reserve", "unreserve") if point == "reserve" else (point,)
    return any(getattr(plugin, method) is not getattr(Plugin, method) for method in methods)


class _ProfileResolver:
    def __init__(self, profile: ProfileConfig, written: Any) -> None:
        self._profile = profile
        self._written = written
        self._weights: dict[str, int] = {}
        defaults = [plugin.name for plugin in DEFAULTS]
        self._multi_point = self._merge(defaults, profile.plugins.multi_point, "multi_point")

    def resolve(self, default_percentage: int) -> ResolvedProfile:
        points = {point: self._names_at(point) for point in POINTS}
        # A plugin's Filter needs its PreFilter, and Score its PreScore.
        for point, pre in _PRE_POINTS.items():
            missing = [name for name in points[point] if name not in points[pre]]
            points[pre] += [name for name in missing if _implements(self._class(name), pre)]
        points["pre_filter"] = list(dict.fromkeys([_ALWAYS_ON, *points["pre_filter"]]))
        place = place_of(self._written, "plugins")
        if len(points["queue_sort"]) != 1:
            problem = "a profile needs exactly one queueSort plugin; enable one, or disable the other"
            raise InputError(problem, place)
        if not points["bind"]:
            raise InputError("a profile needs a bind plugin; enable DefaultBinder", place)
        classes = {name: self._class(name) for names in points.values() for name in names}
        configured = {entry.name for entry in self._profile.plugin_config}
        defaults = {name: validate(classes[name].arguments, {}) for name in classes if name not in configured}
        percentage = self._profile.percentage_of_nodes_to_score
        return ResolvedProfile(
            name=self._profile.scheduler_name,
            percentage_to_score=default_percentage if percentage is None else percentage,
            classes=classes,
            args=defaults | self._configured_args(),
            points=points,
            weights={name: self._weights.get(name, plugin.weight) for name, plugin in classes.items()},
        )

    def _names_at(self, point: str) -> list[str]:
        """Returns a point's plugins in order. Those enabled both there and in multiPoint come first."""
        names = [name for name in self._multi_point if _implements(self._class(name), point)]
        changes: PluginSet | None = getattr(self._profile.plugins, point)
        if changes is None:
            return names
        merged = self._merge(list(names), changes, point)
        disabled = {entry.name for entry in changes.disabled}
        first = [e.name for e in changes.enabled if e.name in names and disabled.isdisjoint((e.name, "*"))]
        return first + [name for name in merged if name not in first]

    def _merge(self, names: list[str], changes: PluginSet, point: str) -> list[str]:
        key = file_key(point)
        for index, entry in enumerate(changes.disabled):
            if entry.name not in ("*", *_ABSENT):
                self._class(entry.name, "plugins", key, "disabled", index)
            names = [name for name in names if entry.name not in ("*", name)]
        for index, entry in enumerate(changes.enabled):
            path = ("plugins", key, "enabled", index)
            plugin = self._class(entry.name, *path)
            # kube-scheduler's plugins all have PreFilter and PreScore, so a file may enable any one there.
            if point not in ("multi_point", *_PRE_POINTS.values()) and not _implements(plugin, point):
                raise InputError(f"{entry.name} has no {key}; remove it here", place_of(self._written, *path))
            if entry.name not in names:
                names.append(entry.name)
            if entry.weight and point in ("multi_point", "score"):
                self._weights[entry.name] = entry.weight
        return names

    def _configured_args(self) -> dict[str, Any]:
        args = {}
        for index, entry in enumerate(self._profile.plugin_config):
            plugin = self._class(entry.name, "pluginConfig", index)
            place = place_of(self._written, "pluginConfig", index)
            if entry.name in args:
                raise InputError(f"{entry.name} is configured twice; keep one", place)
            given = entry.args
            if isinstance(given, dict):
                given = without(given, ["apiVersion", "kind"])
            args[entry.name] = validate(plugin.arguments, {} if given is None else given, place)
        return args

    def _class(self, name: str, *path: str | int) -> type[Plugin]:
        """Returns the plugin's class, or raises InputError for the line at `path`."""
        if plugin := find_plugin(name):
            return plugin
        problem = f"unknown plugin {name!r}; {suggest(name, plugin_names())}"
        if name in _ABSENT:
            problem = f"this scheduler does not support the plugin {name}; remove it"
        raise InputError(problem, place_of(self._written, *path))
