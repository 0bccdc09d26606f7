"""The `args` of the strategy plugins that a DeschedulerPolicy may name."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from pytest_schedtest.bundled.descheduler import settings
from pytest_schedtest.bundled.descheduler.evictor_args import EvictorArgs
from pytest_schedtest.bundled.descheduler.fields import (
    Count,
    LabelSelector,
    Names,
    Namespaces,
    Percentages,
    Unsupported,
    check_thresholds,
    only,
    shares_of,
)
from pytest_schedtest.files.validation import KeyProblemError, Model

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"

_Phase = Literal["Pending", "Running", "Succeeded", "Failed", "Unknown"]
_PodReason = Literal["NodeAffinity", "NodeLost", "Shutdown", "UnexpectedAdmissionError"]
_WaitingReason = Literal[
    "ContainerCreating",
    "CrashLoopBackOff",
    "CreateContainerConfigError",
    "CreateContainerError",
    "ErrImagePull",
    "ImagePullBackOff",
    "InvalidImageName",
    "PodInitializing",
]
_TerminatedReason = Literal[
    "Completed", "ContainerCannotRun", "DeadlineExceeded", "Error", "Evicted", "OOMKilled", "StartError"
]


class StrategyArgs(Model):
    """`point` is the extension point that enables it."""

    point: ClassVar[str]

    @abstractmethod
    def strategy(self, evictor: EvictorArgs) -> settings.Strategy: ...


def _shared(
    evictor: EvictorArgs, namespaces: Namespaces, pods: LabelSelector | None = None
) -> dict[str, Any]:
    scope = settings.Scope(
        include=frozenset(namespaces.include),
        exclude=frozenset(namespaces.exclude),
        pod_labels=pods.plain() if pods else {},
        namespace_labels=evictor.namespace_label_selector.plain(),
    )
    return {"scope": scope, "protections": evictor.protections()}


class EvictionLimits(Model):
    """Of LowNodeUtilization alone."""

    node: Count | None = None


class _UtilizationArgs(StrategyArgs):
    point = "balance"
    thresholds: Percentages
    number_of_nodes: Count = 0
    evictable_namespaces: Namespaces = Field(default_factory=Namespaces)

    @model_validator(mode="after")
    def _only_exclude(self) -> Self:
        if self.evictable_namespaces.include:
            raise KeyProblemError("evictableNamespaces", "evictableNamespaces takes only 'exclude'")
        return self


class HighUtilizationArgs(_UtilizationArgs):
    """The args of HighNodeUtilization."""

    eviction_modes: list[Literal["OnlyThresholdingResources"]] = Field(default_factory=list)

    def strategy(self, evictor: EvictorArgs) -> settings.Strategy:
        return settings.SpareNodes(
            spare=shares_of(self.thresholds),
            min_spare_nodes=self.number_of_nodes + 1,
            only_requesting=bool(self.eviction_modes),
            **_shared(evictor, self.evictable_namespaces),
        )


class LowUtilizationArgs(_UtilizationArgs):
    """The args of LowNodeUtilization."""

    target_thresholds: Percentages
    eviction_limits: EvictionLimits = Field(default_factory=EvictionLimits)
    use_deviation_thresholds: Unsupported = None
    metrics_utilization: Unsupported = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        check_thresholds(self.thresholds, self.target_thresholds, ("thresholds", "targetThresholds"))
        return self

    def strategy(self, evictor: EvictorArgs) -> settings.Strategy:
        return settings.BusyNodes(
            busy=shares_of(self.target_thresholds),
            spare=shares_of(self.thresholds),
            ranking=["low-priority"],
            min_spare_nodes=self.number_of_nodes + 1,
            per_node=self.eviction_limits.node,
            **_shared(evictor, self.evictable_namespaces),
        )


class DuplicatesArgs(StrategyArgs):
    """RemoveDuplicates'."""

    point = "balance"
    namespaces: Namespaces = Field(default_factory=Namespaces)
    exclude_owner_kinds: list[str] = Field(default_factory=list)

    def strategy(self, evictor: EvictorArgs) -> settings.Strategy:
        kinds = frozenset(self.exclude_owner_kinds)
        return settings.Duplicates(spared_kinds=kinds, **_shared(evictor, self.namespaces))


class SpreadArgs(StrategyArgs):
    """The args of RemovePodsViolatingTopologySpreadConstraint."""

    point = "balance"
    namespaces: Namespaces = Field(default_factory=Namespaces)
    label_selector: LabelSelector | None = None
    constraints: list[Literal["DoNotSchedule", "ScheduleAnyway"]] = Field(default_factory=list)
    topology_balance_node_fit: bool = True

    @model_validator(mode="after")
    def _checks_fit(self) -> Self:
        if not self.topology_balance_node_fit:
            problem = (
                "topologyBalanceNodeFit: false is not supported, as a pod is moved only if it fits; remove it"
            )
            raise KeyProblemError("topologyBalanceNodeFit", problem)
        return self

    def strategy(self, evictor: EvictorArgs) -> settings.Strategy:
        shared = _shared(evictor, self.namespaces, self.label_selector)
        return settings.TopologySpread(constraints=frozenset(self.constraints or ["DoNotSchedule"]), **shared)


class _MisfitArgs(StrategyArgs):
    point = "deschedule"
    namespaces: Namespaces = Field(default_factory=Namespaces)
    label_selector: LabelSelector | None = None

    def _removal(self, evictor: EvictorArgs) -> dict[str, Any]:
        return {"needs_fit": evictor.node_fit, **_shared(evictor, self.namespaces, self.label_selector)}


class AffinityArgs(_MisfitArgs):
    """RemovePodsViolatingNodeAffinity's."""

    node_affinity_type: Annotated[list[Annotated[str, only(_REQUIRED)]], Field(min_length=1)]

    def strategy(self, evictor: EvictorArgs) -> settings.Strategy:
        shared = _shared(evictor, self.namespaces, self.label_selector)
        return settings.NodeAffinity(bare_selectors=False, **shared)


class TaintsArgs(_MisfitArgs):
    """RemovePodsViolatingNodeTaints'."""

    include_prefer_no_schedule: bool = False
    included_taints: list[str] | None = None
    excluded_taints: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _one_list(self) -> Self:
        if self.included_taints and self.excluded_taints:
            raise KeyProblemError("excludedTaints", "give includedTaints or excludedTaints, not both")
        return self

    def strategy(self, evictor: EvictorArgs) -> settings.Strategy:
        return settings.NodeTaints(
            effects=("NoSchedule", "PreferNoSchedule")
            if self.include_prefer_no_schedule
            else ("NoSchedule",),
            included=None if self.included_taints is None else frozenset(self.included_taints),
            excluded=frozenset(self.excluded_taints),
            **self._removal(evictor),
        )


class AntiAffinityArgs(_MisfitArgs):
    """The args of RemovePodsViolatingInterPodAntiAffinity."""

    def strategy(self, evictor: EvictorArgs) -> settings.Strategy:
        return settings.PodAntiAffinity(**self._removal(evictor))


class _StateArgs(_MisfitArgs):
    including_init_containers: bool = False

    def _status_lists(self, *, ephemeral: bool = False) -> frozenset[str]:
        wanted = {
            "containerStatuses": True,
            "initContainerStatuses": self.including_init_containers,
            "ephemeralContainerStatuses": ephemeral,
        }
        return frozenset(name for name, is_wanted in wanted.items() if is_wanted)


class RestartsArgs(_StateArgs):
    """The args of RemovePodsHavingTooManyRestarts."""

    pod_restart_threshold: Annotated[int, Field(ge=1)]
    states: list[Literal["Running", "CrashLoopBackOff"]] = Field(default_factory=list)

    def strategy(self, evictor: EvictorArgs) -> settings.Strategy:
        return settings.Restarts(
            threshold=self.pod_restart_threshold,
            states=frozenset(self.states),
            status_lists=self._status_lists(),
            **self._removal(evictor),
        )


class FailedArgs(_StateArgs):
    """The args of RemoveFailedPods."""

    min_pod_lifetime_seconds: Count = 3600
    reasons: list[str] = Field(default_factory=list)
    exit_codes: list[int] = Field(default_factory=list)
    exclude_owner_kinds: list[str] = Field(default_factory=list)

    def strategy(self, evictor: EvictorArgs) -> settings.Strategy:
        return settings.FailedPods(
            min_age=self.min_pod_lifetime_seconds,
            reasons=frozenset(self.reasons),
            exit_codes=frozenset(self.exit_codes),
            spared_kinds=frozenset(self.exclude_owner_kinds),
            status_lists=self._status_lists(),
            **self._removal(evictor),
        )


class ConditionFilter(Model):
    """An entry of PodLifeTime's `conditions`."""

    type: str = ""
    status: str = ""
    reason: str = ""
    min_time_since_last_transition_seconds: Count | None = None

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        condition = self.condition()
        if not condition.fields and condition.min_age is None:
            raise ValueError("give a type, a status, a reason or minTimeSinceLastTransitionSeconds")
        return self

    def condition(self) -> settings.Condition:
        fields = {"type": self.type, "status": self.status, "reason": self.reason}
        return settings.Condition(
            fields={name: value for name, value in fields.items() if value},
            min_age=self.min_time_since_last_transition_seconds,
        )


class LifetimeArgs(_StateArgs):
    """The args of PodLifeTime."""

    max_pod_life_time_seconds: Count | None = None
    states: list[Literal[_Phase, _PodReason, _WaitingReason, _TerminatedReason]] = Field(default_factory=list)
    conditions: list[ConditionFilter] = Field(default_factory=list)
    exit_codes: list[int] = Field(default_factory=list)
    owner_kinds: Names = Field(default_factory=Names)
    including_ephemeral_containers: bool = False

    @model_validator(mode="after")
    def _has_filter(self) -> Self:
        if self.max_pod_life_time_seconds is None and not (self.states or self.conditions or self.exit_codes):
            raise ValueError("PodLifeTime needs maxPodLifeTimeSeconds, states, conditions or exitCodes")
        return self

    def strategy(self, evictor: EvictorArgs) -> settings.Strategy:
        return settings.Lifetime(
            max_age=self.max_pod_life_time_seconds,
            states=frozenset(self.states),
            conditions=[entry.condition() for entry in self.conditions],
            exit_codes=frozenset(self.exit_codes),
            kinds=frozenset(self.owner_kinds.include),
            spared_kinds=frozenset(self.owner_kinds.exclude),
            status_lists=self._status_lists(ephemeral=self.including_ephemeral_containers),
            **self._removal(evictor),
        )


STRATEGIES: dict[str, type[StrategyArgs]] = {
    "HighNodeUtilization": HighUtilizationArgs,
    "LowNodeUtilization": LowUtilizationArgs,
    "PodLifeTime": LifetimeArgs,
    "RemoveDuplicates": DuplicatesArgs,
    "RemoveFailedPods": FailedArgs,
    "RemovePodsHavingTooManyRestarts": RestartsArgs,
    "RemovePodsViolatingInterPodAntiAffinity": AntiAffinityArgs,
    "RemovePodsViolatingNodeAffinity": AffinityArgs,
    "RemovePodsViolatingNodeTaints": TaintsArgs,
    "RemovePodsViolatingTopologySpreadConstraint": SpreadArgs,
}
