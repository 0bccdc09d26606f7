"""What changed between two reports."""

from dataclasses import dataclass
from enum import StrEnum

from pytest_schedtest.files.shipped import suite_names
from pytest_schedtest.report.model import Report, Result

_WORST_FIRST = ("failed", "known", "advisory", "error", "passed", "unsupported")
_Key = tuple[str, str, str]
"""Target, suite and test."""


class Kind(StrEnum):
    """From the worst to the most harmless."""

    REGRESSION = "regression"
    UNPROVEN = "no longer proven"
    FIXED = "fixed"
    OTHER = "other change"


@dataclass(frozen=True)
class Difference:
    """`before` and `after` are verdicts, `not run` or `absent`."""

    kind: Kind
    target: str
    test: str
    before: str
    after: str
    message: str


def compare(old: Report, new: Report) -> list[Difference]:
    """Two reports of one target each are compared whatever its names."""
    old_names, new_names = _targets(old), _targets(new)
    renamed = {old_names[0]: new_names[0]} if len(old_names) == len(new_names) == 1 else {}
    before, after = _worst(old, renamed), _worst(new, {})
    left_out = {(suite.target, suite.name): set(suite.not_run) for suite in new.suites}
    revised = suite_names() if old.suites_digest != new.suites_digest else []
    differences = []
    for key in sorted({*before, *after}):
        target, suite, test = key
        was = _verdict(before[key]) if key in before else "absent"
        is_removed = test not in left_out.get((target, suite), {test}) and suite in revised
        now = _verdict(after[key]) if key in after else "absent" if is_removed else "not run"
        if was != now:
            differences.append(Difference(_kind(was, now), target, test, was, now, _message(after.get(key))))
    return sorted(differences, key=lambda difference: list(Kind).index(difference.kind))


def _verdict(result: Result) -> str:
    return "passed" if result.unexpected_pass else result.verdict


def _kind(was: str, now: str) -> Kind:
    if (now == "failed" and was != "known") or (
        was == "passed" and now in ("known", "advisory", "unsupported")
    ):
        return Kind.REGRESSION
    if was == "passed" and now in ("error", "not run"):
        return Kind.UNPROVEN
    return Kind.FIXED if now == "passed" and was in ("failed", "known", "advisory") else Kind.OTHER


def _targets(report: Report) -> list[str]:
    return sorted({*(target.name for target in report.targets), *(r.target for r in report.results)})


def _worst(report: Report, renamed: dict[str, str]) -> dict[_Key, Result]:
    """Of each test's rounds."""
    best_first = sorted(report.results, key=lambda result: -_WORST_FIRST.index(_verdict(result)))
    return {(renamed.get(r.target, r.target), r.suite, r.name): r for r in best_first}


def _message(result: Result | None) -> str:
    if result is None:
        return ""
    return result.failure.message if result.failure else result.reason
