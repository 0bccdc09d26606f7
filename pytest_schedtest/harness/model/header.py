"""A scenario's metadata, as given in a file's header or a test's `schedtest` marker."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, SkipValidation

from pytest_schedtest.cluster.api_settings import ApiSettings
from pytest_schedtest.cluster.fields import ControllerName, FeatureGates, RuntimeConfig
from pytest_schedtest.files.scalars import Identifier, OneOrMore, Releases, Text
from pytest_schedtest.files.validation import KeyProblemError, Model, one_of
from pytest_schedtest.harness.model.device_versions import DEVICE_RELEASES
from pytest_schedtest.harness.model.errors import (
    InapplicableError,
    Invariant,
    NeedsProxyError,
    UnsupportedError,
)
from pytest_schedtest.kube.versions import Version, VersionRange, format_version
from pytest_schedtest.target.features import Feature
from pytest_schedtest.target.model import Target


def _waivers(reasons: dict[str, str]) -> dict[str, str]:
    for name, reason in reasons.items():
        try:
            one_of(name, [invariant.value for invariant in Invariant], "invariant")
        except ValueError as error:
            raise KeyProblemError(name, str(error)) from None
        if not reason.strip():
            raise KeyProblemError(name, f"say why {name} is waived")
    return reasons


def _runnable(releases: VersionRange) -> VersionRange:
    for part in releases.text.split("||"):
        if not VersionRange.parse(part).has_release_from((1, 0)):
            raise ValueError(
                f"no release is in {part.strip()!r}; correct it, or put '||' between alternatives"
            )
    return releases


class ScenarioHeader(Model):
    """A scenario's metadata, such as its id, level and required features: all but its steps and cases."""

    id: Identifier
    """Names the scenario's tests. It may hold letters, digits, '-', '_' and '.'."""
    title: Text = ""
    """What the scenario shows."""
    level: Literal["must", "should"] = "must"
    """A failed must fails the run. A failed should is advisory."""
    requires: OneOrMore[Feature] = Field(default_factory=list)
    """The features that the target must offer. Without any, the scenario applies to every scheduler."""
    reference: OneOrMore[Text] = Field(default_factory=list)
    """The documents, such as URLs, that state the rule which the scenario tests."""
    params: dict[str, Any] = Field(default_factory=dict)
    """Values for ${param.NAME} in the target's components."""
    controllers: OneOrMore[ControllerName] = Field(default_factory=list)
    """The controllers of kube-controller-manager to run."""
    feature_gates: FeatureGates = Field(default_factory=dict)
    """The feature gates that the API server must have, like {DRADeviceTaints: true}."""
    runtime_config: RuntimeConfig = Field(default_factory=dict)
    """The API versions that it must serve or not serve, like {resource.k8s.io/v1alpha3: true}."""
    k8s: Annotated[Releases, AfterValidator(_runnable)] | None = None
    """The releases that the scenario applies to, like ">=1.32, <1.34"."""
    local_only: Text = ""
    """Why the scenario gives a valid result only on the local cluster. Other clusters skip it."""
    always: SkipValidation[Any] = None
    """Conditions that must hold at every moment."""
    waive: Annotated[dict[str, Text], AfterValidator(_waivers)] = Field(default_factory=dict)
    """The invariants not to check, each with a reason."""

    @property
    def api_settings(self) -> ApiSettings:
        return ApiSettings(self.feature_gates, self.runtime_config)

    def lack_in_target(self, target: Target) -> UnsupportedError | None:
        """Returns the error to raise if the target lacks a feature or a param that the scenario needs."""
        if missing := sorted(set(self.requires) - target.offers()):
            return lack_of_features(target, missing)
        if missing := sorted(set(self.params) - set(target.params)):
            return UnsupportedError(f"the target {target.name} has no param {', '.join(missing)}")
        return None

    def lack_in_cluster(self, version: Version, *, is_local: bool = True) -> UnsupportedError | None:
        """Returns the error to raise if the scenario can't run on this release or kind of cluster."""
        if self.local_only and not is_local:
            return UnsupportedError(f"it is sound only on the local cluster: {self.local_only}")
        for releases in (self.k8s, DEVICE_RELEASES if "devices" in self.requires else None):
            if releases and version not in releases:
                actual = format_version(version)
                return InapplicableError(f"it needs Kubernetes {releases.text}, and the cluster is {actual}")
        return None


def lack_of_features(
    target: Target, features: list[str], kind: type[UnsupportedError] = UnsupportedError
) -> UnsupportedError:
    if features == ["proxy"]:
        return NeedsProxyError(
            f"it needs the proxy, and the target {target.name} has no components to put behind it"
        )
    return kind(f"the target {target.name} lacks the feature {', '.join(features)}")
