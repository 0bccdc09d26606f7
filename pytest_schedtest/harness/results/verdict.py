"""Decides a verdict from what was observed. Everything here is a pure function."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, Self

from pytest_schedtest.files.errors import Place
from pytest_schedtest.harness.model.errors import BlockedError, Failure, Hang, UnsupportedError, Violation
from pytest_schedtest.harness.model.header import ScenarioHeader
from pytest_schedtest.harness.results.finding import Finding
from pytest_schedtest.harness.state.event_log import StepRecord
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.versions import Version
from pytest_schedtest.target.model import KnownIssue, Target


class Verdict(StrEnum):
    """The outcome of a scenario. docs/running.md says how pytest shows each verdict."""

    PASSED = "passed"
    FAILED = "failed"
    ADVISORY = "advisory"
    KNOWN = "known"
    BLOCKED = "blocked"
    UNSUPPORTED = "unsupported"
    ERROR = "error"


@dataclass(frozen=True)
class VerdictRules:
    """The settings that decide a failure's verdict: the level, any known issue, and strict mode."""

    level: Literal["must", "should"] = "must"
    known_issue: KnownIssue | None = None
    strict: bool = False
    is_issue_checked: bool = True
    """False on a release that is newer than the target's known issues were checked on."""

    @classmethod
    def for_test(
        cls, header: ScenarioHeader, case: str, target: Target, version: Version, *, strict: bool
    ) -> Self:
        """Returns the rules for one test of a target, on a cluster of this release."""
        known_issue = target.known_issue(header.id, case, version)
        return cls(header.level, known_issue, strict, target.are_known_issues_checked(version))


@dataclass(frozen=True)
class Observations:
    """What `Examiner` found when a scenario had ended. With neither an error nor a finding, it passed."""

    error: Exception | None = None
    """The exception that kept the scenario from being judged."""
    finding: Finding | None = None
    last_step: StepRecord | None = None
    ended: float | None = None
    objects: Sequence[Obj] = ()
    """The scenario's objects as they were before the final check and the diagnostic restart."""
    are_processes_disturbed: bool = False


@dataclass(frozen=True)
class ScenarioResult:
    """The result of one scenario: its verdict, a one-line reason, and the full text of any failure."""

    verdict: Verdict
    reason: str = ""
    text: str = ""
    step: str = ""
    place: Place | None = None
    known: str = ""
    """The reason of the known issue that covers the failure, or that a test passed in spite of."""
    cause: str = ""
    """What other tests may have failed for too, such as the scheduler's own reason for refusing a pod."""
    moment: float | None = None
    """When the scenario went wrong, on the monotonic clock."""
    objects: Sequence[Obj] = ()
    error: Exception | None = None
    """The exception behind a verdict of `blocked`, `unsupported` or `error`."""
    unexpected_pass: bool = False
    """Whether the scenario passed although it is a known issue that is not flaky."""
    reuse_processes: bool = False
    """Whether the components' processes can be reused for the next scenario."""

    @property
    def has_evidence(self) -> bool:
        return self.verdict not in (Verdict.PASSED, Verdict.BLOCKED, Verdict.UNSUPPORTED)


def judge(observed: Observations, rules: VerdictRules) -> ScenarioResult:
    reuse, known = not observed.are_processes_disturbed, rules.known_issue
    if isinstance(error := observed.error, UnsupportedError):
        verdict, text = Verdict.UNSUPPORTED, ""
        if isinstance(error, BlockedError):
            verdict, text = Verdict.BLOCKED, error.details
        return ScenarioResult(verdict, str(error), text, error=error, reuse_processes=reuse)
    if error is not None:
        step = observed.last_step
        return ScenarioResult(
            Verdict.ERROR,
            str(error).partition("\n")[0],
            str(error),
            step.text if step else "",
            getattr(error, "place", None) or (step.place if step else None),
            moment=observed.ended,
            objects=observed.objects,
            error=error,
        )
    if finding := observed.finding:
        verdict = verdict_of(finding.failures, rules)
        excuse = known.reason if known and verdict is Verdict.KNOWN else ""
        return ScenarioResult(
            verdict,
            f"{excuse}: {finding.headline}" if excuse else finding.headline,
            finding.render(),
            finding.step.text if finding.step else "",
            finding.place,
            known=excuse,
            cause=finding.cause,
            moment=finding.failures[0].moment or observed.ended,
            objects=observed.objects,
        )
    if known and not known.flaky and not rules.is_issue_checked:
        return ScenarioResult(Verdict.PASSED, known=known.reason, unexpected_pass=True, reuse_processes=reuse)
    if known and not known.flaky:
        reason = f"it passed, but the target lists it as a known issue ({known.reason})"
        text = f"{reason}\nRemove it from knownIssues, or mark it 'flaky: true'."
        return ScenarioResult(Verdict.FAILED, reason, text, unexpected_pass=True, reuse_processes=reuse)
    return ScenarioResult(Verdict.PASSED, reuse_processes=reuse)


def judge_error(error: Exception) -> ScenarioResult:
    """Returns the result of a scenario that could not begin."""
    return judge(Observations(error), VerdictRules())


def verdict_of(failures: Sequence[Failure], rules: VerdictRules) -> Verdict:
    if not failures:
        return Verdict.PASSED
    if rules.known_issue and not any(isinstance(failure, Hang) for failure in failures):
        return Verdict.KNOWN
    is_advisory = rules.level == "should" and not rules.strict and not any(map(is_serious, failures))
    return Verdict.ADVISORY if is_advisory else Verdict.FAILED


def is_serious(failure: Failure) -> bool:
    """Whether a failure is a crash, a hang or a broken invariant. Such a failure is never advisory."""
    return isinstance(failure, Violation | Hang)
