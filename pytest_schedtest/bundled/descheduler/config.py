"""The descheduler's own configuration file."""

from datetime import time, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import Field, PlainValidator, model_validator

from pytest_schedtest.bundled.descheduler import settings
from pytest_schedtest.bundled.descheduler.fields import (
    Count,
    LabelSelector,
    Namespaces,
    Percentages,
    Query,
    check_thresholds,
    shares_of,
)
from pytest_schedtest.bundled.descheduler.policy import POLICY_VERSION, read_policy
from pytest_schedtest.bundled.descheduler.window import Window, parse_clock
from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.located import place_of
from pytest_schedtest.files.reader import read_documents
from pytest_schedtest.files.scalars import Duration
from pytest_schedtest.files.validation import Model, validate
from pytest_schedtest.kube.selectors import parse_selector

_VERSION = "sched.test/v1"
_KIND = "Descheduler"
_RESOURCES = ("cpu", "memory", "pods")

StrategyName = Literal[
    "node-affinity",
    "node-taints",
    "pod-anti-affinity",
    "duplicates",
    "topology-spread",
    "busy-nodes",
    "spare-nodes",
]
Criterion = Literal["misfit", "duplicate", "replicated", "low-priority"]


def _zone(name: Any) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, OSError, TypeError, ValueError):
        raise ValueError(f"unknown time zone {name!r}; write it like UTC or Europe/Paris") from None


class Thresholds(Model):
    """Percentages of allocatable."""

    busy: Percentages = dict.fromkeys(_RESOURCES, 70.0)
    spare: Percentages = dict.fromkeys(_RESOURCES, 30.0)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        check_thresholds(self.spare, self.busy, ("spare", "busy"))
        return self


class Limits(Model):
    """Evictions in one round."""

    per_round: Count = 2
    per_node: Count | None = None
    per_namespace: Count | None = None
    per_workload: Count | None = None


class Selectors(Model):
    """Whatever they leave out is left alone."""

    nodes: Query = ""
    namespaces: Namespaces = Field(default_factory=Namespaces)
    namespace_labels: LabelSelector = Field(default_factory=LabelSelector)
    pod_labels: LabelSelector = Field(default_factory=LabelSelector)
    min_replicas: Count = 0


class Triggers(Model):
    """With none of them and no window, there is one round."""

    node_events: bool = True
    after_recovery: bool = True
    interval: Duration = 0.0


class Hours(Model):
    """The daily window."""

    from_: Annotated[time, PlainValidator(parse_clock)]
    for_: Annotated[Duration, Field(gt=0)] = 3600.0
    time_zone: Annotated[Any, PlainValidator(_zone)] = None


class Recovery(Model):
    """The wait for replacements."""

    timeout: Duration = 300.0
    pause: Duration = 5.0


class Config(Model):
    """Every key but the first two has a default."""

    api_version: Literal["sched.test/v1"]
    kind: Literal["Descheduler"]
    strategies: list[StrategyName] = Field(default=["busy-nodes"], min_length=1)
    thresholds: Thresholds = Field(default_factory=Thresholds)
    ranking: list[Criterion] = Field(default=["misfit", "duplicate", "replicated", "low-priority"])
    limits: Limits = Field(default_factory=Limits)
    selectors: Selectors = Field(default_factory=Selectors)
    triggers: Triggers = Field(default_factory=Triggers)
    window: Hours | None = None
    recovery: Recovery = Field(default_factory=Recovery)
    dry_run: bool = False


def read_settings(path: Path | None) -> settings.Settings:
    """From either kind of file, or the defaults. Raises InputError."""
    if path is None:
        return settings_of({})
    documents = read_documents(path)
    expected = f"{_VERSION} with 'kind: {_KIND}', or {POLICY_VERSION} with 'kind: DeschedulerPolicy'"
    if len(documents) != 1:
        place = place_of(documents[1]) if documents else Place(path, 1)
        raise InputError(f"the file must hold one document, of apiVersion {expected}", place)
    version = documents[0].get("apiVersion")
    if version == POLICY_VERSION:
        return read_policy(documents[0])
    if version == "descheduler/v1alpha1":
        remedy = f"rewrite its 'strategies' as the 'profiles' of {POLICY_VERSION}"
        raise InputError(
            f"apiVersion {version!r} is not supported; {remedy}", place_of(documents[0], "apiVersion")
        )
    if version != _VERSION:
        given = f"apiVersion {version!r} is not supported" if version else "apiVersion is missing"
        raise InputError(f"{given}; use {expected}", place_of(documents[0], "apiVersion"))
    return _settings(validate(Config, documents[0]))


def settings_of(keys: dict[str, Any]) -> settings.Settings:
    """From the keys of a configuration that is in no file."""
    return _settings(validate(Config, {"apiVersion": _VERSION, "kind": _KIND, **keys}))


def _settings(config: Config) -> settings.Settings:
    limits, hours = config.limits, config.window
    return settings.Settings(
        strategies=[_strategy(name, config) for name in dict.fromkeys(config.strategies)],
        limits=settings.Limits(
            total=limits.per_round,
            per_node=limits.per_node,
            per_namespace=limits.per_namespace,
            per_workload=limits.per_workload,
        ),
        node_labels=parse_selector(config.selectors.nodes),
        triggers=settings.Triggers(**dict(config.triggers)),
        window=Window(hours.from_, hours.for_, hours.time_zone) if hours else None,
        recovery_timeout=config.recovery.timeout,
        pause=config.recovery.pause,
        dry_run=config.dry_run,
    )


def _strategy(name: StrategyName, config: Config) -> settings.Strategy:
    selectors = config.selectors
    scope = settings.Scope(
        include=frozenset(selectors.namespaces.include),
        exclude=frozenset(selectors.namespaces.exclude),
        pod_labels=selectors.pod_labels.plain(),
        namespace_labels=selectors.namespace_labels.plain(),
    )
    protections = settings.Protections(min_replicas=selectors.min_replicas)
    if name == "busy-nodes":
        return settings.BusyNodes(
            scope=scope,
            protections=protections,
            busy=shares_of(config.thresholds.busy),
            spare=shares_of(config.thresholds.spare),
            ranking=config.ranking,
        )
    if name == "spare-nodes":
        return settings.SpareNodes(
            scope=scope, protections=protections, spare=shares_of(config.thresholds.spare)
        )
    kinds: dict[str, type[settings.Strategy]] = {
        "node-affinity": settings.NodeAffinity,
        "node-taints": settings.NodeTaints,
        "pod-anti-affinity": settings.PodAntiAffinity,
        "duplicates": settings.Duplicates,
        "topology-spread": settings.TopologySpread,
    }
    return kinds[name](scope=scope, protections=protections)
