"""The `args` of a DeschedulerPolicy's DefaultEvictor."""

from functools import cached_property, partial
from typing import Annotated, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from pytest_schedtest.bundled.descheduler.config.fields import Count, Unsupported, only
from pytest_schedtest.bundled.descheduler.config.selectors import LabelSelector
from pytest_schedtest.files.scalars import parse_duration
from pytest_schedtest.files.validation import KeyProblemError, Model

EVICTOR = "DefaultEvictor"

_CRITICAL_PRIORITY = 2_000_000_000
_ON_BY_DEFAULT = ("DaemonSetPods", "FailedBarePods", "PodsWithLocalStorage", "SystemCriticalPods")

_Age = Annotated[float, PlainValidator(partial(parse_duration, limit=float("inf")))]
_DefaultProtection = Annotated[str, only(*_ON_BY_DEFAULT)]
_ExtraProtection = Annotated[str, only("PodsWithPVC", "PodsWithResourceClaims")]


class PodProtections(Model):
    """DefaultEvictor's `podProtections`. Pods with resource claims are unsupported, so they always stay."""

    default_disabled: list[_DefaultProtection] = Field(default_factory=list)
    extra_enabled: list[_ExtraProtection] = Field(default_factory=list)
    config: Unsupported = None


class PriorityThreshold(Model):
    """DefaultEvictor's `priorityThreshold`. Only pods with a priority below `value` are evicted."""

    value: Annotated[int, Field(le=_CRITICAL_PRIORITY)] = _CRITICAL_PRIORITY
    name: Unsupported = None


class DefaultEvictorArgs(Model):
    """Says which pods are protected from eviction."""

    label_selector: LabelSelector = Field(default_factory=LabelSelector)
    namespace_label_selector: LabelSelector = Field(default_factory=LabelSelector)
    priority_threshold: PriorityThreshold = Field(default_factory=PriorityThreshold)
    node_fit: bool = False
    min_replicas: Count = 0
    min_pod_age: _Age = 0
    no_eviction_policy: Literal["", "Preferred", "Mandatory"] = ""
    pod_protections: PodProtections = Field(default_factory=PodProtections)
    evict_local_storage_pods: bool = False
    evict_daemon_set_pods: bool = False
    evict_system_critical_pods: bool = False
    ignore_pvc_pods: bool = False
    evict_failed_bare_pods: bool = False
    ignore_pods_without_pdb: Unsupported = Field(default=None, alias="ignorePodsWithoutPDB")
    node_selector: Unsupported = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self._switched() and (self.pod_protections.default_disabled or self.pod_protections.extra_enabled):
            raise KeyProblemError("podProtections", "use podProtections or the older switches, not both")
        return self

    @cached_property
    def protected(self) -> set[str]:
        """The names of the protections that are on."""
        given = self.pod_protections
        return {*_ON_BY_DEFAULT} ^ {*given.default_disabled, *given.extra_enabled, *self._switched()}

    def _switched(self) -> list[str]:
        """Returns the protections whose default the older boolean keys change."""
        switches = {
            "DaemonSetPods": self.evict_daemon_set_pods,
            "FailedBarePods": self.evict_failed_bare_pods,
            "PodsWithLocalStorage": self.evict_local_storage_pods,
            "SystemCriticalPods": self.evict_system_critical_pods,
            "PodsWithPVC": self.ignore_pvc_pods,
        }
        return [name for name, is_on in switches.items() if is_on]
