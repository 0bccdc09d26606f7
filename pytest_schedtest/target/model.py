"""The model of a target file."""

import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from pytest_schedtest.cluster.api_settings import ApiSettings
from pytest_schedtest.cluster.fields import ControllerName, FeatureGates, RuntimeConfig
from pytest_schedtest.files.scalars import (
    Duration,
    Identifier,
    ObjectName,
    OneOrMore,
    PatchRelease,
    Releases,
    Text,
    listed,
)
from pytest_schedtest.files.validation import KeyProblemError, Model
from pytest_schedtest.files.variables import variables_in
from pytest_schedtest.kube.versions import Version, format_version
from pytest_schedtest.target.batch_steps import with_default_steps
from pytest_schedtest.target.configuration import is_extended_resource
from pytest_schedtest.target.features import INCLUDES, Feature

DEPLOYED = "deployed"
"""The name by which a request pattern's `by` selects the processes that are run for pods."""

Role = Literal["scheduler", "controller", "operator", "descheduler"]
ROLES: tuple[str, ...] = get_args(Role)

_PARTS = ("metadata", "spec", "status")
_RESOURCE_OR_GROUP = re.compile(r"[-a-z0-9.]+/([-\w.]+|\*)")


class BuildSpec(Model):
    """The settings for building a component's container image."""

    context: Text
    dockerfile: Text = ""
    args: dict[str, Text] = Field(default_factory=dict)


class ComponentSpec(Model):
    """One process of a target, such as a scheduler. Its ${...} variables are replaced at each start."""

    role: Role = "scheduler"
    command: list[Text] = Field(default_factory=list)
    """The program, then its arguments. No shell reads it."""
    image: Text = ""
    """On kind, the component runs as a pod of this image."""
    args: list[Text] = Field(default_factory=list)
    """More arguments, after the command or the image's entry point."""
    build: BuildSpec | None = None
    """How to build the image first."""
    env: dict[str, Text] = Field(default_factory=dict)
    """Variables to add to the process's environment."""
    files: dict[str, Text] = Field(default_factory=dict)
    """The contents of files, by name. They are written into ${dir} at each start."""
    cwd: Text = "${dir}"
    """The working folder."""
    one_shot: bool = False
    """If true, the component is started by a `run` step, and is expected to exit."""
    service_account: Text = ""
    """NAMESPACE/NAME: run the component under your own RBAC."""
    metrics: Text = ""
    """The URL that serves scheduler_schedule_attempts_total."""
    webhook_services: OneOrMore[ObjectName] = Field(default_factory=list)
    """The Services whose webhooks it serves on ${webhook.port}. The default is all."""

    @cached_property
    def variables(self) -> frozenset[str]:
        """The names of the ${...} variables that it uses."""
        return frozenset(variables_in(self.model_dump()))

    @property
    def serves_webhooks(self) -> bool:
        return "webhook.port" in self.variables

    @model_validator(mode="after")
    def _runnable(self) -> Self:
        if not self.command and not self.image:
            raise ValueError("the component has no 'command'; add one, like [my-scheduler, --flag]")
        if self.build and not self.image:
            raise KeyProblemError("build", "'build' needs 'image', the name to give it; add that")
        if self.webhook_services and not self.serves_webhooks:
            raise KeyProblemError("webhookServices", "it is not told where to listen; pass ${webhook.port}")
        if self.one_shot and (self.serves_webhooks or self.role == "controller"):
            raise KeyProblemError("oneShot", "a controller or a webhook must keep running; remove 'oneShot'")
        if self.image.startswith("-"):
            raise KeyProblemError("image", f"{self.image!r} is not an image; write it like acme/scheduler:1")
        return self

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        if self.service_account and not re.fullmatch(r"[^/]+/[^/]+", self.service_account):
            raise KeyProblemError("serviceAccount", "serviceAccount: write it as NAMESPACE/NAME")
        for name in self.files:
            path = PurePosixPath(name)
            if path.is_absolute() or ".." in path.parts or not path.parts:
                raise KeyProblemError("files", f"{name!r} is outside ${{dir}}; use a plain relative name")
            if "${" in name or "\0" in name:
                raise KeyProblemError("files", f"{name!r} is not a plain name; write it like config.yaml")
            if folder := next((other for other in self.files if PurePosixPath(other) in path.parents), None):
                raise KeyProblemError("files", f"{folder!r} is both a file and a folder; rename one")
        if self.metrics and not self.metrics.startswith(("http://", "https://", "${")):
            raise KeyProblemError("metrics", "metrics: write a URL, like http://127.0.0.1:${port.m}/metrics")
        if any("=" in name or not name for name in self.env):
            raise KeyProblemError("env", "a variable's name can't be empty or hold '='; write NAME: value")
        return self


class ImageSpec(Model):
    """A local program to run in place of an image. A pod's own arguments go between `command` and `args`."""

    command: Annotated[list[Text], Field(min_length=1)]
    args: list[Text] = Field(default_factory=list)
    env: dict[str, Text] = Field(default_factory=dict)

    @property
    def is_probed(self) -> bool:
        return "port.probe" in variables_in(self.model_dump())


class PermitSpec(Model):
    """Chooses how to make the scheduler hold a pod between reserving a node and binding."""

    driver: Literal["annotation", "gang", "volume"]


class KnownIssue(Model):
    """A test failure that the target's owners expect."""

    reason: Text
    flaky: bool = False
    """If true, the test may also pass."""
    k8s: Releases | None = None
    """The Kubernetes releases that have the issue."""


def _issues(value: Any) -> Any:
    return [{"reason": entry} if isinstance(entry, str | int) else entry for entry in listed(value)]


def _ignorable(name: str) -> str:
    if not is_extended_resource(name) or not _RESOURCE_OR_GROUP.fullmatch(name):
        raise ValueError(
            f"{name!r} is not an extended resource; write it like example.com/gpu, or example.com/* for a "
            "group. Kubernetes' own resources, such as cpu and memory, are always counted"
        )
    return name


def _steps(value: Any) -> Any:
    if not isinstance(value, list):
        raise ValueError("write a list of steps, each like '- create: {node: n1}'")  # noqa: TRY004
    return value


def _mapping(value: Any) -> Any:
    if not isinstance(value, dict):
        raise ValueError("write a mapping, like {key: value}")  # noqa: TRY004
    return value


def _template(value: Any) -> Any:
    for key, part in _mapping(value).items():
        if key not in ("apiVersion", "kind", *_PARTS):
            raise KeyProblemError(key, f"unknown key {key!r}; put it under one of {', '.join(_PARTS)}")
        if key in _PARTS and not isinstance(part, dict) and not str(part).startswith("${"):
            raise KeyProblemError(key, f"{key}: write a mapping, like {{key: value}}")
    return value


# Pydantic would copy lists and dicts, and the copies would lose their line numbers.
Steps = Annotated[list[Any], PlainValidator(_steps, json_schema_input_type=list[Any])]
Params = Annotated[dict[str, Any], PlainValidator(_mapping, json_schema_input_type=dict[str, Any])]
Template = Annotated[dict[str, Any], PlainValidator(_template, json_schema_input_type=dict[str, Any])]


class Target(Model):
    """Describes what is tested: the contents of a target file, merged over any file that it extends."""

    api_version: Literal["sched.test/v1"]
    kind: Literal["Target"]
    name: Identifier
    """Names the target in test ids and reports."""
    extends: Text = ""
    """A built-in target or file to inherit from. Mappings merge, null removes, anything else replaces."""
    scheduler_name: ObjectName = "default-scheduler"
    """The schedulerName that is given to every pod that names no scheduler."""
    other_scheduler_names: OneOrMore[ObjectName] = Field(default_factory=list)
    """More scheduler names that the target serves. A KubeSchedulerConfiguration's profiles are added."""
    ignored_resources: OneOrMore[Annotated[Text, AfterValidator(_ignorable)]] = Field(default_factory=list)
    """Extended resources that the target does not count, like example.com/gpu or example.com/*."""
    install: OneOrMore[Text] = Field(default_factory=list)
    """Manifest files and folders, applied in order. CRDs are awaited."""
    patches: OneOrMore[Text] = Field(default_factory=list)
    """Files of merge patches, each for the object of `install` that has its kind and name."""
    components: dict[Identifier, ComponentSpec] = Field(default_factory=dict)
    """The processes to run, by name."""
    controllers: OneOrMore[ControllerName] = Field(default_factory=list)
    """The controllers of kube-controller-manager that the target needs, such as garbagecollector."""
    feature_gates: FeatureGates = Field(default_factory=dict)
    """The feature gates that the API server must have, like {DRADeviceTaints: true}."""
    runtime_config: RuntimeConfig = Field(default_factory=dict)
    """The API versions that it must serve or not serve, like {resource.k8s.io/v1alpha3: true}."""
    images: dict[str, ImageSpec] = Field(default_factory=dict)
    """Local programs to run in place of pods' container images, by image name."""
    features: OneOrMore[Feature] = Field(default_factory=list)
    """The optional features that the target supports, such as preemption."""
    max_backoff: Duration = 10.0
    """The scheduler's longest wait before it tries a pod again."""
    retry_period: Duration = 0.0
    """The period of a scheduler that retries, or lists, on a timer."""
    settle: Duration = 2.0
    """The time to wait for the components to react, when no probe pod (canary) can show that they have."""
    permit: PermitSpec | None = None
    """How to make the scheduler hold a pod between reserving a node and binding."""
    known_issues: dict[str, Annotated[list[KnownIssue], BeforeValidator(_issues)]] = Field(
        default_factory=dict
    )
    """Expected failures, by test id or id[case]. * and ? are wildcards."""
    known_issues_checked_on: OneOrMore[PatchRelease] = Field(default_factory=list)
    """The releases on which knownIssues was checked. On a newer one, a listed test may pass."""
    built_on: PatchRelease | None = None
    """The Kubernetes release whose code the scheduler is built on. It selects the known issues."""
    pod_template: Template = Field(default_factory=dict)
    """The default metadata, spec and status of every pod."""
    node_template: Template = Field(default_factory=dict)
    """The default metadata, spec and status of every node."""
    claim_template: Template = Field(default_factory=dict)
    """The default metadata of every ResourceClaim."""
    canary_template: Template = Field(default_factory=dict)
    """A merge patch over each probe pod (canary)."""
    queue_template: Template = Field(default_factory=dict)
    """What puts a pod in the queue ${queue}. It is added to podTemplate if the scenario requires quota."""
    params: Params = Field(default_factory=dict)
    define: dict[Identifier, Steps] = Field(default_factory=dict)
    """Named lists of steps, which a scenario runs with a `do` step."""
    setup: Steps = Field(default_factory=list)
    """Steps that prepare each new namespace, such as a scenario's, for pods. ${namespace} is its name."""
    ready: Steps | None = None
    """Steps that must pass at the first start. By default, a scheduler must bind one pod."""
    _digest: str = ""

    @property
    def digest(self) -> str:
        """A hash of the target's files before substitution, so that it is the same on every machine."""
        return self._digest

    @property
    def api_settings(self) -> ApiSettings:
        return ApiSettings(self.feature_gates, self.runtime_config)

    @model_validator(mode="after")
    def _one_server_for_each_webhook(self) -> Self:
        servers = [name for name, one in self.components.items() if one.serves_webhooks]
        if len(catch_all := [name for name in servers if not self.components[name].webhook_services]) > 1:
            problem = f"{' and '.join(catch_all)} both serve webhooks; give each its 'webhookServices'"
            raise KeyProblemError("components", problem)
        return self

    def gates_not_passed_on(self, gates: Mapping[str, bool]) -> dict[str, bool]:
        """Returns the feature gates that only the API server would get. The target's own are left out."""
        used = (name for one in self.components.values() for name in one.variables)
        if not self.components or "featureGates" in used:
            return {}
        return {name: is_on for name, is_on in gates.items() if name not in self.feature_gates}

    def webhook_server(self, service: str) -> str | None:
        """Returns the name of the component that serves a Service's webhooks, if any."""
        servers = {name: one.webhook_services for name, one in self.components.items() if one.serves_webhooks}
        named = [name for name, services in servers.items() if service in services]
        return next(iter(named or [name for name, services in servers.items() if not services]), None)

    def offers(self) -> set[str]:
        """Returns the features that the target lists or implies."""
        implied = {
            "images": self.images,
            "proxy": self.components,
            "permit": self.permit,
            "metrics": any(c.metrics for c in self.components.values()),
        }
        offered = set(self.features) - set(implied) | {name for name, given in implied.items() if given}
        offered |= {"gang"} if self.permit and self.permit.driver == "gang" else set()
        return offered | {INCLUDES[feature] for feature in offered & INCLUDES.keys()}

    @property
    def named_steps(self) -> dict[str, list[Any]]:
        """The steps for `do`: those that the target defines, and those that come with its features."""
        return with_default_steps(self.define, self.offers())

    @property
    def has_scheduler(self) -> bool:
        """True if a component is a scheduler, or if there are none and the cluster's scheduler is tested."""
        return not self.components or self.has_role("scheduler")

    def has_role(self, *roles: Role) -> bool:
        return any(component.role in roles for component in self.components.values())

    def lasting_params(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """Returns the params whose change needs a restart: all but those read only by one-shot components."""
        read: dict[bool, set[str]] = {True: set(), False: set()}
        for component in self.components.values():
            for name in component.variables:
                used = (key for key in params if name == "param" or f"{name}.".startswith(f"param.{key}."))
                read[component.one_shot].update(used)
        return {key: value for key, value in params.items() if key not in read[True] - read[False]}

    def image_for(self, name: str, version: Version) -> ImageSpec | None:
        release = format_version(version)
        return next(
            (spec for key, spec in self.images.items() if _matches(key.replace("${k8s}", release), name)),
            None,
        )

    def known_issues_of(self, test: str, case: str) -> list[KnownIssue]:
        """Returns the known issues, of any release, whose pattern matches `id` or `id[case]`."""
        return [
            issue
            for pattern, issues in self.known_issues.items()
            if _matches(pattern, test) or (case and _matches(pattern, f"{test}[{case}]"))
            for issue in issues
        ]

    def known_issue(self, test: str, case: str, version: Version) -> KnownIssue | None:
        """Returns the first known issue that covers a test on a cluster of this release."""
        issues, release = self.known_issues_of(test, case), self.built_on or version
        return next((issue for issue in issues if issue.k8s is None or release in issue.k8s), None)

    def are_known_issues_checked(self, version: Version) -> bool:
        """Returns False if, on a cluster of this release, a known issue may have been fixed since the check.

        Fixes are backported, so only a check on the same minor release counts.
        """
        checked, release = self.known_issues_checked_on, self.built_on or version
        return not checked or any(one[:2] == release[:2] and one >= release for one in checked)


def _matches(pattern: str, text: str) -> bool:
    """Returns whether a text matches a pattern in which only `*` and `?` are wildcards."""
    return bool(re.fullmatch(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."), text))
