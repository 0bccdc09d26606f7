"""DeschedulerPolicy v1alpha2, as far as this descheduler can honour it."""

import logging
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field, SkipValidation

from pytest_schedtest.bundled.descheduler.evictor_args import EVICTOR, EvictorArgs
from pytest_schedtest.bundled.descheduler.fields import Count, Query, Unsupported
from pytest_schedtest.bundled.descheduler.policy_args import STRATEGIES, StrategyArgs
from pytest_schedtest.bundled.descheduler.settings import Limits, Settings, Strategy
from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.located import Map, place_of
from pytest_schedtest.files.validation import Model, validate
from pytest_schedtest.kube.selectors import parse_selector

POLICY_VERSION = "descheduler/v1alpha2"

_POINTS = ("deschedule", "balance")
_HEALTH_PORT = 10258
_log = logging.getLogger(__name__)


class PluginSet(Model):
    """The plugins at one extension point."""

    enabled: list[str] = Field(default_factory=list)
    disabled: Unsupported = None


class Plugins(Model):
    """By extension point. DefaultEvictor filters whether or not it is listed."""

    deschedule: PluginSet = Field(default_factory=PluginSet)
    balance: PluginSet = Field(default_factory=PluginSet)
    filter: PluginSet = Field(default_factory=PluginSet)
    preevictionfilter: PluginSet = Field(default_factory=PluginSet)
    pre_eviction_filter: PluginSet = Field(default_factory=PluginSet)
    presort: Unsupported = None
    sort: Unsupported = None


class PluginConfig(Model):
    """The plugin's own model checks `args`."""

    name: str
    args: SkipValidation[Any] = None


class Profile(Model):
    """Some strategies, and the protections that they share."""

    name: str = ""
    plugin_config: list[PluginConfig] = Field(default_factory=list)
    plugins: Plugins = Field(default_factory=Plugins)


class Policy(Model):
    """An unset limit is no limit, and 0 allows nothing."""

    api_version: Literal["descheduler/v1alpha2"]
    kind: Literal["DeschedulerPolicy"]
    profiles: Annotated[list[Profile], Field(min_length=1)]
    node_selector: Query = ""
    max_no_of_pods_to_evict_total: Count | None = None
    max_no_of_pods_to_evict_per_node: Count | None = None
    max_no_of_pods_to_evict_per_namespace: Count | None = None
    grace_period_seconds: Count | None = None
    eviction_failure_event_notification: Unsupported = None
    metrics_collector: Unsupported = None
    metrics_providers: Unsupported = None


def read_policy(document: Map) -> Settings:
    """Every profile's `deschedule` strategies come before any `balance` one. Raises InputError."""
    policy = validate(Policy, document)
    found = [
        entry
        for profile, written in zip(policy.profiles, document["profiles"], strict=True)
        for entry in _strategies(profile, written)
    ]
    if not found:
        problem = (
            "no strategy is enabled; list one under plugins.balance.enabled or plugins.deschedule.enabled"
        )
        raise InputError(problem, place_of(document, "profiles"))
    return Settings(
        strategies=[strategy for wanted in _POINTS for point, strategy in found if point == wanted],
        limits=Limits(
            total=policy.max_no_of_pods_to_evict_total,
            per_node=policy.max_no_of_pods_to_evict_per_node,
            per_namespace=policy.max_no_of_pods_to_evict_per_namespace,
        ),
        node_labels=parse_selector(policy.node_selector),
        grace=policy.grace_period_seconds,
        health_port=_HEALTH_PORT,
    )


def _strategies(profile: Profile, written: Map) -> Iterator[tuple[str, Strategy]]:
    evictor, configured = _arguments(profile, written)
    for field, info in Plugins.model_fields.items():
        plugins, point = getattr(profile.plugins, field), info.alias or field
        for index, name in enumerate(plugins.enabled if plugins else ()):
            place = place_of(written, "plugins", point, "enabled", index)
            if name == EVICTOR and point not in _POINTS:
                continue
            belongs = "filter" if name == EVICTOR else _model(name, place).point
            if belongs != point:
                raise InputError(f"{name} is no {point} plugin; list it under plugins.{belongs}", place)
            args = configured[name] if name in configured else _default_args(name, place)
            if point == "balance" and not evictor.node_fit:
                _log.info("%s moves a pod only if it fits on another node, though nodeFit is off", name)
            yield point, args.strategy(evictor)


def _default_args(name: str, place: Place | None) -> StrategyArgs:
    try:
        return validate(STRATEGIES[name], {})
    except InputError:
        raise InputError(f"{name} needs args, but has no entry in pluginConfig; add one", place) from None


def _arguments(profile: Profile, written: Map) -> tuple[EvictorArgs, dict[str, StrategyArgs]]:
    evictor, configured, seen = validate(EvictorArgs, {}), {}, set()
    for index, entry in enumerate(profile.plugin_config):
        place = place_of(written, "pluginConfig", index, "name")
        args = {} if entry.args is None else entry.args
        if entry.name in seen:
            raise InputError(f"{entry.name} is configured twice in one profile; remove one entry", place)
        seen.add(entry.name)
        if entry.name == EVICTOR:
            evictor = validate(EvictorArgs, args, place)
        else:
            configured[entry.name] = validate(_model(entry.name, place), args, place)
    return evictor, configured


def _model(name: str, place: Place | None) -> type[StrategyArgs]:
    if name not in STRATEGIES:
        raise InputError(f"the plugin {name!r} is not supported; use only {', '.join(STRATEGIES)}", place)
    return STRATEGIES[name]
