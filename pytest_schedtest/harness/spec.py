"""What a scenario says about itself, in a file's header or a test's marker."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, SkipValidation

from pytest_schedtest.cluster.controllers import CONTROLLERS
from pytest_schedtest.files.scalars import Identifier, OneOrMore, Releases, Text
from pytest_schedtest.files.validation import KeyProblemError, Model, one_of
from pytest_schedtest.kube.versions import Version, VersionRange, format_version
from pytest_schedtest.target.features import Feature
from pytest_schedtest.target.model import Target

NEEDS_PROXY = "it needs the proxy"
INVARIANTS = ("no-gated-bind", "no-foreign-bind", "no-overfill", "no-crash", "no-forbidden")


def _waivers(reasons: dict[str, str]) -> dict[str, str]:
    for name, reason in reasons.items():
        try:
            one_of(name, INVARIANTS, "invariant")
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


Controller = Annotated[Text, AfterValidator(lambda name: one_of(name, CONTROLLERS, "controller"))]


class Spec(Model):
    """Everything but the steps."""

    id: Identifier
    title: Text = ""
    level: Literal["must", "should"] = "must"
    requires: OneOrMore[Feature] = Field(default_factory=list)
    reference: OneOrMore[Text] = Field(default_factory=list)
    params: dict[str, Any] = Field(default_factory=dict)
    controllers: OneOrMore[Controller] = Field(default_factory=list)
    k8s: Annotated[Releases, AfterValidator(_runnable)] | None = None
    local_only: Text = ""
    always: SkipValidation[Any] = None
    waive: Annotated[dict[str, Text], AfterValidator(_waivers)] = Field(default_factory=dict)

    def lack(self, target: Target, version: Version | None = None, *, bare: bool = True) -> str:
        """What it needs and would not get. Empty if nothing."""
        if missing := sorted(set(self.requires) - target.offers()):
            return lacking(target, missing)
        if self.local_only and not bare:
            return f"it is sound only on the local cluster: {self.local_only}"
        if missing := sorted(set(self.params) - set(target.params)):
            return f"the target {target.name} has no param {', '.join(missing)}"
        if version and self.k8s and version not in self.k8s:
            return f"it needs Kubernetes {self.k8s.text}, and the cluster is {format_version(version)}"
        return ""


def lacking(target: Target, features: list[str]) -> str:
    if features == ["proxy"]:
        return f"{NEEDS_PROXY}, and the target {target.name} has no components to put behind it"
    return f"the target {target.name} lacks the feature {', '.join(features)}"
