"""The `args` of the strategy plugins that a DeschedulerPolicy can enable."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from pytest_schedtest.bundled.descheduler.config.fields import (
    Count,
    Percentages,
    Unsupported,
    check_thresholds,
    only,
)
from pytest_schedtest.bundled.descheduler.config.selectors import LabelSelector, Names, Namespaces
from pytest_schedtest.files.validation import KeyProblemError, Model

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"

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
    """The base of a strategy's args. `point` is the extension point that enables the strategy."""

    point: ClassVar[str]

    @abstractmethod
    def scope(self) -> tuple[Namespaces, LabelSelector | None]:
        """Returns the namespaces and the labels of the pods that the strategy may evict."""


class EvictionLimits(Model):
    """The `evictionLimits` of LowNodeUtilization."""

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

    def scope(self) -> tuple[Namespaces, None]:
        return self.evictable_namespaces, None


class HighUtilizationArgs(_UtilizationArgs):
    """The args of HighNodeUtilization. A node at or below all `thresholds` is emptied."""

    eviction_modes: list[Literal["OnlyThresholdingResources"]] = Field(default_factory=list)


class LowUtilizationArgs(_UtilizationArgs):
    """The args of LowNodeUtilization. A node is busy above any of `targetThresholds`."""

    target_thresholds: Percentages
    eviction_limits: EvictionLimits = Field(default_factory=EvictionLimits)
    use_deviation_thresholds: Unsupported = None
    metrics_utilization: Unsupported = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        check_thresholds(self.thresholds, self.target_thresholds, ("thresholds", "targetThresholds"))
        return self


class DuplicatesArgs(StrategyArgs):
    """The args of RemoveDuplicates."""

    point = "balance"
    namespaces: Namespaces = Field(default_factory=Namespaces)
    exclude_owner_kinds: list[str] = Field(default_factory=list)

    def scope(self) -> tuple[Namespaces, None]:
        return self.namespaces, None


class _SelectingArgs(StrategyArgs):
    point = "deschedule"
    namespaces: Namespaces = Field(default_factory=Namespaces)
    label_selector: LabelSelector | None = None

    def scope(self) -> tuple[Namespaces, LabelSelector | None]:
        return self.namespaces, self.label_selector


class SpreadArgs(_SelectingArgs):
    """The args of RemovePodsViolatingTopologySpreadConstraint."""

    point = "balance"
    constraints: list[Literal["DoNotSchedule", "ScheduleAnyway"]] = Field(default_factory=list)
    topology_balance_node_fit: bool = True

    @model_validator(mode="after")
    def _checks_fit(self) -> Self:
        if not self.topology_balance_node_fit:
            problem = "false is not supported, as a pod is moved only if it fits; remove it"
            raise KeyProblemError("topologyBalanceNodeFit", f"topologyBalanceNodeFit: {problem}")
        return self


class NodeAffinityArgs(_SelectingArgs):
    """The args of RemovePodsViolatingNodeAffinity."""

    node_affinity_type: Annotated[list[Annotated[str, only(REQUIRED)]], Field(min_length=1)]


class NodeTaintsArgs(_SelectingArgs):
    """The args of RemovePodsViolatingNodeTaints. A taint is written as `key` or `key=value`."""

    include_prefer_no_schedule: bool = False
    included_taints: list[str] | None = None
    excluded_taints: list[str] = Field(default_factory=list)

    @model_validator(mode="after")
    def _one_list(self) -> Self:
        if self.included_taints and self.excluded_taints:
            raise KeyProblemError("excludedTaints", "give includedTaints or excludedTaints, not both")
        return self


class AntiAffinityArgs(_SelectingArgs):
    """The args of RemovePodsViolatingInterPodAntiAffinity."""


class PodStateArgs(_SelectingArgs):
    """The base of the args of the strategies that read a pod's status. They evict finished pods too."""

    including_init_containers: bool = False


class RestartsArgs(PodStateArgs):
    """The args of RemovePodsHavingTooManyRestarts."""

    pod_restart_threshold: Annotated[int, Field(ge=1)]
    states: list[Literal["Running", "CrashLoopBackOff"]] = Field(default_factory=list)


class FailedArgs(PodStateArgs):
    """The args of RemoveFailedPods."""

    min_pod_lifetime_seconds: Count = 3600
    reasons: list[str] = Field(default_factory=list)
    exit_codes: list[int] = Field(default_factory=list)
    exclude_owner_kinds: list[str] = Field(default_factory=list)


class ConditionFilter(Model):
    """An entry of PodLifeTime's `conditions`."""

    type: str = ""
    status: str = ""
    reason: str = ""
    min_time_since_last_transition_seconds: Count | None = None

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not self.required_fields() and self.min_time_since_last_transition_seconds is None:
            raise ValueError("give a type, a status, a reason or minTimeSinceLastTransitionSeconds")
        return self

    def required_fields(self) -> dict[str, str]:
        fields = {"type": self.type, "status": self.status, "reason": self.reason}
        return {name: value for name, value in fields.items() if value}


class LifetimeArgs(PodStateArgs):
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


STRATEGIES: dict[str, type[StrategyArgs]] = {
    "HighNodeUtilization": HighUtilizationArgs,
    "LowNodeUtilization": LowUtilizationArgs,
    "PodLifeTime": LifetimeArgs,
    "RemoveDuplicates": DuplicatesArgs,
    "RemoveFailedPods": FailedArgs,
    "RemovePodsHavingTooManyRestarts": RestartsArgs,
    "RemovePodsViolatingInterPodAntiAffinity": AntiAffinityArgs,
    "RemovePodsViolatingNodeAffinity": NodeAffinityArgs,
    "RemovePodsViolatingNodeTaints": NodeTaintsArgs,
    "RemovePodsViolatingTopologySpreadConstraint": SpreadArgs,
}
