"""The target file."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from pytest_schedtest.files.scalars import Duration, Identifier, ObjectName, OneOrMore, Releases, Text, listed
from pytest_schedtest.files.validation import KeyProblemError, Model
from pytest_schedtest.kube.versions import Version, format_version
from pytest_schedtest.target.configuration import is_extended_resource
from pytest_schedtest.target.features import Feature
from pytest_schedtest.target.gangs import GANG_STEPS

DEPLOYED = "deployed"
"""What the processes of pods are called, where requests are named by their sender."""

Role = Literal["scheduler", "operator", "descheduler"]
ROLES: tuple[str, ...] = get_args(Role)

_PARTS = ("metadata", "spec", "status")
_RESOURCE_OR_GROUP = re.compile(r"[-a-z0-9.]+/([-\w.]+|\*)")
_PARAM = re.compile(r"\$\{\s*param(\.[^{}]*?)?\s*\}")


class BuildSpec(Model):
    """How a component's image is made."""

    context: Text
    dockerfile: Text = ""
    args: dict[str, Text] = Field(default_factory=dict)


class ComponentSpec(Model):
    """One process. Its texts still hold their variables."""

    role: Role = "scheduler"
    command: list[Text] = Field(default_factory=list)
    image: Text = ""
    args: list[Text] = Field(default_factory=list)
    build: BuildSpec | None = None
    env: dict[str, Text] = Field(default_factory=dict)
    files: dict[str, Text] = Field(default_factory=dict)
    cwd: Text = "${dir}"
    one_shot: bool = False
    service_account: Text = ""
    metrics: Text = ""

    @model_validator(mode="after")
    def _runnable(self) -> Self:
        if not self.command and not self.image:
            raise ValueError("the component has no 'command'; add one, like [my-scheduler, --flag]")
        if self.build and not self.image:
            raise KeyProblemError("build", "'build' needs 'image', the name to give it; add that")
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
    """The program that stands for an image. A pod's own arguments go between `command` and `args`."""

    command: Annotated[list[Text], Field(min_length=1)]
    args: list[Text] = Field(default_factory=list)
    env: dict[str, Text] = Field(default_factory=dict)

    @property
    def is_probed(self) -> bool:
        return "${port.probe}" in self.model_dump_json()


class PermitSpec(Model):
    """How the target's scheduler is made to hold a pod."""

    driver: Literal["annotation", "gang", "volume"]


class KnownIssue(Model):
    """A failure that the target's owners know of."""

    reason: Text
    flaky: bool = False
    k8s: Releases | None = None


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


# Pydantic's own lists and dicts are copies, which have lost their lines.
Steps = Annotated[list[Any], PlainValidator(_steps, json_schema_input_type=list[Any])]
Params = Annotated[dict[str, Any], PlainValidator(_mapping, json_schema_input_type=dict[str, Any])]
Template = Annotated[dict[str, Any], PlainValidator(_template, json_schema_input_type=dict[str, Any])]


class Target(Model):
    """A target file, with any that it extends merged in."""

    api_version: Literal["sched.test/v1"]
    kind: Literal["Target"]
    name: Identifier
    extends: Text = ""
    scheduler_name: ObjectName = "default-scheduler"
    other_scheduler_names: OneOrMore[ObjectName] = Field(default_factory=list)
    ignored_resources: OneOrMore[Annotated[Text, AfterValidator(_ignorable)]] = Field(default_factory=list)
    install: OneOrMore[Text] = Field(default_factory=list)
    components: dict[Identifier, ComponentSpec] = Field(default_factory=dict)
    images: dict[str, ImageSpec] = Field(default_factory=dict)
    features: OneOrMore[Feature] = Field(default_factory=list)
    max_backoff: Duration = 10.0
    retry_period: Duration = 0.0
    settle: Duration = 2.0
    permit: PermitSpec | None = None
    known_issues: dict[str, Annotated[list[KnownIssue], BeforeValidator(_issues)]] = Field(
        default_factory=dict
    )
    pod_template: Template = Field(default_factory=dict)
    node_template: Template = Field(default_factory=dict)
    params: Params = Field(default_factory=dict)
    define: dict[Identifier, Steps] = Field(default_factory=dict)
    ready: Steps | None = None
    _digest: str = ""

    @property
    def digest(self) -> str:
        """Of its files as written, so it is the same on every machine."""
        return self._digest

    def offers(self) -> set[str]:
        """The features that it lists or implies."""
        implied = {
            "images": self.images,
            "proxy": self.components,
            "permit": self.permit,
            "metrics": any(c.metrics for c in self.components.values()),
        }
        offered = set(self.features) - set(implied) | {name for name, given in implied.items() if given}
        return offered | {"gang"} if self.permit and self.permit.driver == "gang" else offered

    @property
    def named_steps(self) -> dict[str, list[Any]]:
        """Those that it defines, and those that come with its features."""
        return GANG_STEPS | self.define if "gang" in self.offers() else self.define

    @property
    def has_scheduler(self) -> bool:
        """With no components, it is one that the cluster runs."""
        return not self.components or self.has_role("scheduler")

    def has_role(self, role: str) -> bool:
        return any(component.role == role for component in self.components.values())

    def lasting_params(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """All but those that only one-shot components read, which can change under the other processes."""
        read: dict[bool, set[str]] = {True: set(), False: set()}
        for component in self.components.values():
            for name in _PARAM.findall(component.model_dump_json()):
                read[component.one_shot] |= {
                    key for key in params if f"{name}.".startswith(f".{key}.") or not name
                }
        return {key: value for key, value in params.items() if key not in read[True] - read[False]}

    def image_for(self, name: str, version: Version) -> ImageSpec | None:
        release = format_version(version)
        return next(
            (spec for key, spec in self.images.items() if _fits(key.replace("${k8s}", release), name)), None
        )

    def known_issue(self, test: str, case: str, version: Version) -> KnownIssue | None:
        """Patterns name `id` or `id[case]`."""
        for pattern, issues in self.known_issues.items():
            if _fits(pattern, test) or (case and _fits(pattern, f"{test}[{case}]")):
                for issue in issues:
                    if issue.k8s is None or version in issue.k8s:
                        return issue
        return None


def _fits(pattern: str, text: str) -> bool:
    """Only `*` and `?` are special."""
    return bool(re.fullmatch(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."), text))
