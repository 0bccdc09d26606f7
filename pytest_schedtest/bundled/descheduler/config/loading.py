"""Defines the descheduler's own configuration file, and reads either that or a DeschedulerPolicy."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from pytest_schedtest.bundled.descheduler.config import args, settings
from pytest_schedtest.bundled.descheduler.config.evictor import DefaultEvictorArgs
from pytest_schedtest.bundled.descheduler.config.fields import Count, Percentages, check_thresholds
from pytest_schedtest.bundled.descheduler.config.policy import POLICY_VERSION, read_policy
from pytest_schedtest.bundled.descheduler.config.selectors import LabelSelector, Namespaces, Query
from pytest_schedtest.bundled.descheduler.config.window import DailyWindow
from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.located import place_of
from pytest_schedtest.files.reader import read_documents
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


class Thresholds(Model):
    """Usage percentages: a node is busy above any in `busy`, and spare at or below all in `spare`."""

    busy: Percentages = dict.fromkeys(_RESOURCES, 70.0)
    spare: Percentages = dict.fromkeys(_RESOURCES, 30.0)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        check_thresholds(self.spare, self.busy, ("spare", "busy"))
        return self


class Selectors(Model):
    """Selects the nodes and the pods that the descheduler may act on."""

    nodes: Query = ""
    namespaces: Namespaces = Field(default_factory=Namespaces)
    namespace_labels: LabelSelector = Field(default_factory=LabelSelector)
    pod_labels: LabelSelector = Field(default_factory=LabelSelector)
    min_replicas: Count = 0


class DeschedulerConfig(Model):
    """A configuration file of kind Descheduler. Every key except `apiVersion` and `kind` has a default."""

    api_version: Literal["sched.test/v1"]
    kind: Literal["Descheduler"]
    strategies: list[StrategyName] = Field(default=["busy-nodes"], min_length=1)
    thresholds: Thresholds = Field(default_factory=Thresholds)
    ranking: list[Criterion] = Field(default=["misfit", "duplicate", "replicated", "low-priority"])
    limits: settings.RoundLimits = Field(default_factory=settings.RoundLimits)
    selectors: Selectors = Field(default_factory=Selectors)
    triggers: settings.Triggers = Field(default_factory=settings.Triggers)
    window: DailyWindow | None = None
    recovery: settings.RecoveryTimes = Field(default_factory=settings.RecoveryTimes)
    dry_run: bool = False


def read_settings(path: Path | None) -> settings.DeschedulerSettings:
    """Reads a Descheduler or DeschedulerPolicy file. No path gives the defaults. Raises InputError."""
    if path is None:
        return settings_of({})
    documents = read_documents(path)
    expected = f"{_VERSION} with 'kind: {_KIND}', or {POLICY_VERSION} with 'kind: DeschedulerPolicy'"
    if len(documents) != 1:
        place = place_of(documents[1]) if documents else Place(path, 1)
        raise InputError(f"the file must hold one document, of apiVersion {expected}", place)
    version, place = documents[0].get("apiVersion"), place_of(documents[0], "apiVersion")
    if version == POLICY_VERSION:
        return read_policy(documents[0])
    if version == "descheduler/v1alpha1":
        remedy = f"rewrite its 'strategies' as the 'profiles' of {POLICY_VERSION}"
        raise InputError(f"apiVersion {version!r} is not supported; {remedy}", place)
    if version != _VERSION:
        given = f"apiVersion {version!r} is not supported" if version else "apiVersion is missing"
        raise InputError(f"{given}; use {expected}", place)
    return _settings(validate(DeschedulerConfig, documents[0]))


def settings_of(keys: dict[str, Any]) -> settings.DeschedulerSettings:
    """Returns the settings for a configuration file with these keys."""
    return _settings(validate(DeschedulerConfig, {"apiVersion": _VERSION, "kind": _KIND, **keys}))


def _settings(config: DeschedulerConfig) -> settings.DeschedulerSettings:
    """Converts a Descheduler file to settings. Each strategy becomes the equivalent policy plugin."""
    selectors, busy, spare = config.selectors, config.thresholds.busy, config.thresholds.spare
    plugins: dict[StrategyName, args.StrategyArgs] = {
        "node-affinity": args.NodeAffinityArgs.model_construct(node_affinity_type=[args.REQUIRED]),
        "node-taints": args.NodeTaintsArgs.model_construct(),
        "pod-anti-affinity": args.AntiAffinityArgs.model_construct(),
        "duplicates": args.DuplicatesArgs.model_construct(),
        "topology-spread": args.SpreadArgs.model_construct(),
        "busy-nodes": args.LowUtilizationArgs.model_construct(thresholds=spare, target_thresholds=busy),
        "spare-nodes": args.HighUtilizationArgs.model_construct(thresholds=spare),
    }
    evictor = DefaultEvictorArgs.model_construct(
        node_fit=True,
        min_replicas=selectors.min_replicas,
        namespace_label_selector=selectors.namespace_labels,
    )
    return settings.DeschedulerSettings(
        strategies=[
            settings.Strategy(plugins[name], evictor, selectors.namespaces, selectors.pod_labels)
            for name in dict.fromkeys(config.strategies)
        ],
        limits=config.limits,
        node_labels=parse_selector(selectors.nodes),
        ranking=config.ranking,
        checks_node_selector=True,
        triggers=config.triggers,
        window=config.window,
        recovery=config.recovery,
        dry_run=config.dry_run,
    )
