"""The parts of KubeSchedulerConfiguration v1 that this scheduler supports."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, SkipValidation, model_validator

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.located import Map, place_of
from pytest_schedtest.files.reader import read_documents
from pytest_schedtest.files.scalars import Duration
from pytest_schedtest.files.validation import KeyProblemError, Model, validate


def _refuse(value: Any) -> None:
    if value:
        raise ValueError("this scheduler does not support it; remove it")


Unsupported = Annotated[None, BeforeValidator(_refuse)]
"""A kube-scheduler field that may be present only if it is empty or false."""

Percentage = Annotated[int, Field(ge=0, le=100)]
Seconds = Annotated[float, Field(gt=0, le=86_400)]


class PluginName(Model):
    """An entry of `enabled` or `disabled`."""

    name: str
    weight: Annotated[int, Field(ge=0)] = 0


class PluginSet(Model):
    """The changes to the default plugins of one extension point."""

    enabled: list[PluginName] = Field(default_factory=list)
    disabled: list[PluginName] = Field(default_factory=list)


class Plugins(Model):
    """The plugin changes of a profile, by extension point."""

    multi_point: PluginSet = Field(default_factory=PluginSet)
    pre_enqueue: PluginSet | None = None
    queue_sort: PluginSet | None = None
    pre_filter: PluginSet | None = None
    filter: PluginSet | None = None
    post_filter: PluginSet | None = None
    pre_score: PluginSet | None = None
    score: PluginSet | None = None
    reserve: PluginSet | None = None
    permit: PluginSet | None = None
    pre_bind: PluginSet | None = None
    bind: PluginSet | None = None
    post_bind: PluginSet | None = None


class PluginConfig(Model):
    """An entry of `pluginConfig`. Its `args` are validated later, by the plugin's own model."""

    name: str
    args: SkipValidation[Any] = None


class ProfileConfig(Model):
    """An entry of `profiles`."""

    scheduler_name: str = "default-scheduler"
    percentage_of_nodes_to_score: Percentage | None = None
    plugins: Plugins = Field(default_factory=Plugins)
    plugin_config: list[PluginConfig] = Field(default_factory=list)


class ClientConnection(Model):
    """The `clientConnection` settings. A negative `qps` means no limit. Content types are ignored."""

    kubeconfig: str = ""
    qps: float = 50
    burst: Annotated[int, Field(ge=0)] = 100
    content_type: str = ""
    accept_content_types: str = ""


class LeaderElection(Model):
    """The `leaderElection` settings. Leader election is on by default, as in kube-scheduler."""

    leader_elect: bool = True
    lease_duration: Duration = 15.0
    renew_deadline: Duration = 10.0
    retry_period: Duration = 2.0
    resource_lock: Literal["leases"] = "leases"
    resource_name: str = "schedtest-scheduler"
    resource_namespace: str = "kube-system"

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.leader_elect and not self.lease_duration > self.renew_deadline > self.retry_period > 0:
            raise ValueError("make leaseDuration longer than renewDeadline, and that longer than retryPeriod")
        return self


class SchedulerConfig(Model):
    """A KubeSchedulerConfiguration. Back-off may be a fraction of a second. `parallelism` is ignored."""

    api_version: Literal["kubescheduler.config.k8s.io/v1"]
    kind: Literal["KubeSchedulerConfiguration"]
    client_connection: ClientConnection = Field(default_factory=ClientConnection)
    leader_election: LeaderElection = Field(default_factory=LeaderElection)
    pod_initial_backoff_seconds: Seconds = 1
    pod_max_backoff_seconds: Seconds = 10
    percentage_of_nodes_to_score: Percentage = 0
    profiles: list[ProfileConfig] = Field(default_factory=list)
    parallelism: Annotated[int, Field(ge=1)] = 1
    delay_cache_until_active: bool = True
    extenders: Unsupported = None
    enable_profiling: Unsupported = None
    enable_contention_profiling: Unsupported = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.pod_initial_backoff_seconds > self.pod_max_backoff_seconds:
            problem = "make podMaxBackoffSeconds at least the initial one"
            raise KeyProblemError("podInitialBackoffSeconds", problem)
        names = [profile.scheduler_name for profile in self.profiles]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise KeyProblemError("profiles", f"two profiles have the schedulerName {twice!r}; change one")
        return self


def read_config(path: Path) -> tuple[SchedulerConfig, Map]:
    """Returns the configuration, and the raw document, which has line numbers. Raises InputError."""
    documents = read_documents(path)
    if len(documents) != 1:
        place = place_of(documents[1]) if documents else Place(path, 1)
        raise InputError("the file must hold one document, with 'kind: KubeSchedulerConfiguration'", place)
    return validate(SchedulerConfig, documents[0]), documents[0]
