"""Finds the verdicts that changed between two reports."""

from dataclasses import dataclass
from enum import StrEnum

from pytest_schedtest.files.shipped import suite_names
from pytest_schedtest.report.model import Report, Result

_WORST_FIRST = ("failed", "known", "advisory", "error", "blocked", "passed", "unsupported")
_Key = tuple[str, str, str]
"""The names of a target, a suite and a test."""


class DifferenceKind(StrEnum):
    """The ways in which a test's verdict can change between two reports, worst first."""

    REGRESSION = "regression"
    UNPROVEN = "no longer proven"
    FIXED = "fixed"
    OTHER = "other change"


@dataclass(frozen=True)
class Difference:
    """A test whose verdict differs between two reports. A verdict here may also be `not run` or `absent`."""

    kind: DifferenceKind
    target: str
    test: str
    before: str
    after: str
    message: str


def compare(old: Report, new: Report) -> list[Difference]:
    """Returns the tests whose verdicts differ between two reports, with the worst change first."""
    old_names, new_names = _targets(old), _targets(new)
    # If each report has one target, the two are compared even if their names differ.
    renamed = {old_names[0]: new_names[0]} if len(old_names) == len(new_names) == 1 else {}
    before, after = _worst_rounds(old, renamed), _worst_rounds(new, {})
    left_out = {(suite.target, suite.name): set(suite.not_run) for suite in new.suites}
    revised = suite_names() if old.suites_digest != new.suites_digest else []
    differences = []
    for key in sorted({*before, *after}):
        target, suite, test = key
        was = _verdict(before[key]) if key in before else "absent"
        is_removed = test not in left_out.get((target, suite), {test}) and suite in revised
        now = _verdict(after[key]) if key in after else "absent" if is_removed else "not run"
        if was != now:
            message = (after[key].message or after[key].reason) if key in after else ""
            differences.append(Difference(_kind(was, now), target, test, was, now, message))
    return sorted(differences, key=lambda difference: list(DifferenceKind).index(difference.kind))


def _verdict(result: Result) -> str:
    return "passed" if result.unexpected_pass else result.verdict


def _kind(was: str, now: str) -> DifferenceKind:
    no_longer_passes = was == "passed" and now in ("known", "advisory", "unsupported")
    if no_longer_passes or (now == "failed" and was != "known"):
        return DifferenceKind.REGRESSION
    if was == "passed" and now in ("error", "blocked", "not run"):
        return DifferenceKind.UNPROVEN
    is_fixed = now == "passed" and was in ("failed", "known", "advisory")
    return DifferenceKind.FIXED if is_fixed else DifferenceKind.OTHER


def _targets(report: Report) -> list[str]:
    return sorted({*(target.name for target in report.targets), *(r.target for r in report.results)})


def _worst_rounds(report: Report, renamed: dict[str, str]) -> dict[_Key, Result]:
    best_first = sorted(report.results, key=lambda result: -_WORST_FIRST.index(_verdict(result)))
    return {(renamed.get(r.target, r.target), r.suite, r.name): r for r in best_first}
