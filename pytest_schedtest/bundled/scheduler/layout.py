"""Working out which plugins a profile runs where, by upstream's rules."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pytest_schedtest.bundled.scheduler.config import Config, Plugins, PluginSet, ProfileConfig
from pytest_schedtest.bundled.scheduler.plugin import Plugin
from pytest_schedtest.files.errors import InputError, suggest
from pytest_schedtest.files.located import place_of, without
from pytest_schedtest.files.validation import file_key, validate

POINTS = tuple(point for point in Plugins.model_fields if point != "multi_point")

_PREPARES = {"filter": "pre_filter", "score": "pre_score"}
_ALWAYS_ON = "SupportedFields"
# Upstream's plugins that we lack. Disabling one asks nothing of us.
_ABSENT = frozenset(
    {"ImageLocality", "DynamicResources", "EBSLimits", "GCEPDLimits", "AzureDiskLimits", "CinderLimits"}
)


@dataclass(frozen=True)
class Catalogue:
    """The plugins that can be named, and those that run unless disabled, in order."""

    kinds: Mapping[str, type[Plugin]]
    defaults: tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    """A checked profile."""

    name: str
    share_to_score: int
    kinds: dict[str, type[Plugin]]
    args: dict[str, Any]
    points: dict[str, list[str]]
    weights: dict[str, int]


def lay_out(config: Config, document: Any, catalogue: Catalogue) -> list[Layout]:
    """Raises InputError."""
    profiles = config.profiles or [ProfileConfig()]
    written = document.get("profiles") or [{}]
    layouts = [_Planner(config, *pair, catalogue).plan() for pair in zip(profiles, written, strict=True)]
    if len({layout.points["queue_sort"][0] for layout in layouts}) > 1:
        raise InputError(
            "all profiles share one queue; give them the same queueSort", place_of(document, "profiles")
        )
    return layouts


def implements(kind: type[Plugin], point: str) -> bool:
    methods = ("reserve", "unreserve") if point == "reserve" else (point,)
    return any(getattr(kind, method) is not getattr(Plugin, method) for method in methods)


class _Planner:
    def __init__(self, config: Config, profile: ProfileConfig, written: Any, catalogue: Catalogue) -> None:
        self._config = config
        self._profile = profile
        self._written = written
        self._kinds = catalogue.kinds
        self._weights: dict[str, int] = {}
        self._common = self._merge(list(catalogue.defaults), profile.plugins.multi_point, "multi_point")

    def plan(self) -> Layout:
        points = {point: self._at(point) for point in POINTS}
        for point, before in _PREPARES.items():  # A filter or a score can't do without its preparation.
            points[before] += [
                n for n in points[point] if n not in points[before] and implements(self._kinds[n], before)
            ]
        points["pre_filter"] = list(dict.fromkeys([_ALWAYS_ON, *points["pre_filter"]]))
        place = place_of(self._written, "plugins")
        if len(points["queue_sort"]) != 1:
            raise InputError(
                "a profile needs exactly one queueSort plugin; enable one, or disable the other", place
            )
        if not points["bind"]:
            raise InputError("a profile needs a bind plugin; enable DefaultBinder", place)
        kinds = {name: self._kinds[name] for names in points.values() for name in names}
        share = self._profile.percentage_of_nodes_to_score
        return Layout(
            name=self._profile.scheduler_name,
            share_to_score=self._config.percentage_of_nodes_to_score if share is None else share,
            kinds=kinds,
            args={
                name: validate(kind.arguments, {})
                for name, kind in kinds.items()
                if name not in self._given()
            }
            | self._args(),
            points=points,
            weights={name: self._weights.get(name, kind.weight) for name, kind in kinds.items()},
        )

    def _at(self, point: str) -> list[str]:
        """A plugin that is named here comes first if it would have run anyway, and otherwise last."""
        names = [name for name in self._common if implements(self._kinds[name], point)]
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
                self._kind(entry.name, "plugins", key, "disabled", index)
            names = [name for name in names if entry.name not in ("*", name)]
        for index, entry in enumerate(changes.enabled):
            path = ("plugins", key, "enabled", index)
            kind = self._kind(entry.name, *path)
            # Upstream's plugins all have these two, so configurations name them freely.
            if point not in ("multi_point", *_PREPARES.values()) and not implements(kind, point):
                raise InputError(f"{entry.name} has no {key}; remove it here", place_of(self._written, *path))
            names += [] if entry.name in names else [entry.name]
            if entry.weight and point in ("multi_point", "score"):
                self._weights[entry.name] = entry.weight
        return names

    def _given(self) -> list[str]:
        return [entry.name for entry in self._profile.plugin_config]

    def _args(self) -> dict[str, Any]:
        args = {}
        for index, entry in enumerate(self._profile.plugin_config):
            kind = self._kind(entry.name, "pluginConfig", index)
            place = place_of(self._written, "pluginConfig", index)
            if entry.name in args:
                raise InputError(f"{entry.name} is configured twice; keep one", place)
            given = (
                without(entry.args, ["apiVersion", "kind"]) if isinstance(entry.args, dict) else entry.args
            )
            args[entry.name] = validate(kind.arguments, {} if given is None else given, place)
        return args

    def _kind(self, name: str, *path: str | int) -> type[Plugin]:
        if name in self._kinds:
            return self._kinds[name]
        problem = f"unknown plugin {name!r}; {suggest(name, self._kinds)}"
        if name in _ABSENT:
            problem = f"this scheduler does not support the plugin {name}; remove it"
        raise InputError(problem, place_of(self._written, *path))
