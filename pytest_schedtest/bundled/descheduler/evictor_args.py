"""The `args` of a DeschedulerPolicy's DefaultEvictor."""

from functools import partial
from typing import Annotated, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from pytest_schedtest.bundled.descheduler import settings
from pytest_schedtest.bundled.descheduler.fields import (
    Count,
    LabelSelector,
    Unsupported,
    only,
)
from pytest_schedtest.files.scalars import parse_duration
from pytest_schedtest.files.validation import KeyProblemError, Model

EVICTOR = "DefaultEvictor"

Age = Annotated[float, PlainValidator(partial(parse_duration, limit=float("inf")))]
Liftable = Annotated[
    str, only("DaemonSetPods", "FailedBarePods", "PodsWithLocalStorage", "SystemCriticalPods")
]
Addable = Annotated[str, only("PodsWithPVC", "PodsWithResourceClaims")]


class PodProtections(Model):
    """A pod with resource claims stays in any case, as this descheduler does not understand them."""

    default_disabled: list[Liftable] = Field(default_factory=list)
    extra_enabled: list[Addable] = Field(default_factory=list)
    config: Unsupported = None


class PriorityThreshold(Model):
    """Only pods of a lower priority go."""

    value: Annotated[int, Field(le=settings.CRITICAL_PRIORITY)] = settings.CRITICAL_PRIORITY
    name: Unsupported = None


class EvictorArgs(Model):
    """DefaultEvictor's."""

    label_selector: LabelSelector = Field(default_factory=LabelSelector)
    namespace_label_selector: LabelSelector = Field(default_factory=LabelSelector)
    priority_threshold: PriorityThreshold = Field(default_factory=PriorityThreshold)
    node_fit: bool = False
    min_replicas: Count = 0
    min_pod_age: Age = 0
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

    def protections(self) -> settings.Protections:
        given = self.pod_protections
        changed = {*given.default_disabled, *given.extra_enabled, *self._switched()}
        return settings.Protections(
            daemons="DaemonSetPods" not in changed,
            local_storage="PodsWithLocalStorage" not in changed,
            failed_ownerless="FailedBarePods" not in changed,
            claims="PodsWithPVC" in changed,
            reluctant=self.no_eviction_policy == "Mandatory",
            from_priority=None if "SystemCriticalPods" in changed else self.priority_threshold.value,
            min_replicas=self.min_replicas,
            min_age=self.min_pod_age,
            outside=self.label_selector.plain(),
        )

    def _switched(self) -> list[str]:
        switches = {
            "DaemonSetPods": self.evict_daemon_set_pods,
            "FailedBarePods": self.evict_failed_bare_pods,
            "PodsWithLocalStorage": self.evict_local_storage_pods,
            "SystemCriticalPods": self.evict_system_critical_pods,
            "PodsWithPVC": self.ignore_pvc_pods,
        }
        return [name for name, is_on in switches.items() if is_on]
