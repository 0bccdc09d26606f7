"""The parts of DeschedulerPolicy v1alpha2 that this descheduler supports."""

import logging
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field, SkipValidation

from pytest_schedtest.bundled.descheduler.config.args import STRATEGIES, StrategyArgs
from pytest_schedtest.bundled.descheduler.config.evictor import EVICTOR, DefaultEvictorArgs
from pytest_schedtest.bundled.descheduler.config.fields import Count, Unsupported
from pytest_schedtest.bundled.descheduler.config.selectors import Query
from pytest_schedtest.bundled.descheduler.config.settings import DeschedulerSettings, RoundLimits, Strategy
from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.located import Map, place_of
from pytest_schedtest.files.validation import Model, validate
from pytest_schedtest.kube.selectors import parse_selector

POLICY_VERSION = "descheduler/v1alpha2"

_POINTS = ("deschedule", "balance")
_HEALTH_PORT = 10258
_log = logging.getLogger(__name__)


class PolicyPluginSet(Model):
    """The plugins at one extension point."""

    enabled: list[str] = Field(default_factory=list)
    disabled: Unsupported = None


class PolicyPlugins(Model):
    """A profile's plugins, by extension point. DefaultEvictor always filters, even if it is not listed."""

    deschedule: PolicyPluginSet = Field(default_factory=PolicyPluginSet)
    balance: PolicyPluginSet = Field(default_factory=PolicyPluginSet)
    filter: PolicyPluginSet = Field(default_factory=PolicyPluginSet)
    preevictionfilter: PolicyPluginSet = Field(default_factory=PolicyPluginSet)
    pre_eviction_filter: PolicyPluginSet = Field(default_factory=PolicyPluginSet)
    presort: Unsupported = None
    sort: Unsupported = None


class PolicyPluginConfig(Model):
    """An entry of `pluginConfig`. Its `args` are validated later, by the plugin's own model."""

    name: str
    args: SkipValidation[Any] = None


class PolicyProfile(Model):
    """An entry of `profiles`: some strategies, and the DefaultEvictor that they share."""

    name: str = ""
    plugin_config: list[PolicyPluginConfig] = Field(default_factory=list)
    plugins: PolicyPlugins = Field(default_factory=PolicyPlugins)


class DeschedulerPolicy(Model):
    """A DeschedulerPolicy file. An unset eviction limit means no limit, and 0 allows no eviction."""

    api_version: Literal["descheduler/v1alpha2"]
    kind: Literal["DeschedulerPolicy"]
    profiles: Annotated[list[PolicyProfile], Field(min_length=1)]
    node_selector: Query = ""
    max_no_of_pods_to_evict_total: Count | None = None
    max_no_of_pods_to_evict_per_node: Count | None = None
    max_no_of_pods_to_evict_per_namespace: Count | None = None
    grace_period_seconds: Count | None = None
    eviction_failure_event_notification: Unsupported = None
    metrics_collector: Unsupported = None
    metrics_providers: Unsupported = None


def read_policy(document: Map) -> DeschedulerSettings:
    """Converts a DeschedulerPolicy to settings, with `deschedule` strategies first. Raises InputError."""
    policy = validate(DeschedulerPolicy, document)
    pairs = zip(policy.profiles, document["profiles"], strict=True)
    found = [strategy for profile, written in pairs for strategy in _strategies(profile, written)]
    if not found:
        remedy = "list one under plugins.balance.enabled or plugins.deschedule.enabled"
        raise InputError(f"no strategy is enabled; {remedy}", place_of(document, "profiles"))
    return DeschedulerSettings(
        strategies=sorted(found, key=lambda strategy: _POINTS.index(strategy.args.point)),
        limits=RoundLimits.model_construct(
            per_round=policy.max_no_of_pods_to_evict_total,
            per_node=policy.max_no_of_pods_to_evict_per_node,
            per_namespace=policy.max_no_of_pods_to_evict_per_namespace,
        ),
        node_labels=parse_selector(policy.node_selector),
        grace=policy.grace_period_seconds,
        health_port=_HEALTH_PORT,
    )


def _strategies(profile: PolicyProfile, written: Map) -> Iterator[Strategy[StrategyArgs]]:
    evictor, configured = _arguments(profile, written)
    for field, info in PolicyPlugins.model_fields.items():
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
            yield Strategy(args, evictor, *args.scope())


def _default_args(name: str, place: Place | None) -> StrategyArgs:
    try:
        return validate(STRATEGIES[name], {})
    except InputError:
        raise InputError(f"{name} needs args, but has no entry in pluginConfig; add one", place) from None


def _arguments(profile: PolicyProfile, written: Map) -> tuple[DefaultEvictorArgs, dict[str, StrategyArgs]]:
    evictor, configured, seen = validate(DefaultEvictorArgs, {}), {}, set()
    for index, entry in enumerate(profile.plugin_config):
        place = place_of(written, "pluginConfig", index, "name")
        args = {} if entry.args is None else entry.args
        if entry.name in seen:
            raise InputError(f"{entry.name} is configured twice in one profile; remove one entry", place)
        seen.add(entry.name)
        if entry.name == EVICTOR:
            evictor = validate(DefaultEvictorArgs, args, place)
        else:
            configured[entry.name] = validate(_model(entry.name, place), args, place)
    return evictor, configured


def _model(name: str, place: Place | None) -> type[StrategyArgs]:
    if name not in STRATEGIES:
        raise InputError(f"the plugin {name!r} is not supported; use only {', '.join(STRATEGIES)}", place)
    return STRATEGIES[name]
