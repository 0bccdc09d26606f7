"""From what happened to a verdict."""

from dataclasses import dataclass, field
from enum import StrEnum

from pytest_schedtest.files.errors import Place
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.target.model import KnownIssue


class Verdict(StrEnum):
    """See the manual for what each means to pytest."""

    PASSED = "passed"
    FAILED = "failed"
    ADVISORY = "advisory"
    KNOWN = "known"
    UNSUPPORTED = "unsupported"
    ERROR = "error"


@dataclass(frozen=True)
class Outcome:
    """A verdict, with one line that gives its reason and the whole finding behind that."""

    verdict: Verdict
    reason: str = ""
    text: str = ""
    step: str = ""
    place: Place | None = None
    known: str = ""
    """The reason of the known issue that covers it."""
    moment: float | None = None
    """When it went wrong."""
    objects: list[Obj] = field(default_factory=list)
    """The scenario's, before anything was done to find the cause."""
    inapplicable: bool = False
    """Unsupported, because it asks nothing of such a target or release."""
    unexpected_pass: bool = False


def verdict_of_failure(level: str, known: KnownIssue | None, *, violation: bool, strict: bool) -> Verdict:
    """A crash, a hang or a broken invariant is never merely advisory."""
    if known:
        return Verdict.KNOWN
    return Verdict.ADVISORY if level == "should" and not violation and not strict else Verdict.FAILED


def outcome_of_pass(known: KnownIssue | None) -> Outcome:
    if known and not known.flaky:
        reason = f"it passed, but the target lists it as a known issue ({known.reason})"
        text = f"{reason}\nRemove it from knownIssues, or mark it 'flaky: true'."
        return Outcome(Verdict.FAILED, reason, text, unexpected_pass=True)
    return Outcome(Verdict.PASSED)
