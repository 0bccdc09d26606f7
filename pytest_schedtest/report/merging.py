"""Joins the reports of a run that was split into parts."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.shipped import suite_names
from pytest_schedtest.report.folder import SavedReport
from pytest_schedtest.report.model import Report, Result, TargetInfo
from pytest_schedtest.report.summary import place_in_report, summarise
from pytest_schedtest.report.timeline import Timeline

_MUST_MATCH: dict[str, Callable[[Report], object]] = {
    "suites digest": lambda report: report.suites_digest,
    "schedtest release": lambda report: report.versions.schedtest,
    "Kubernetes release": lambda report: report.versions.kubernetes,
    "cluster": lambda report: report.cluster,
    "--schedtest-strict": lambda report: "on" if report.strict else "off",
}


class MergedResult(NamedTuple):
    """Holds a result with its timeline and its evidence files."""

    result: Result
    timeline: Timeline | None
    evidence: dict[str, str]


def merge(parts: Sequence[SavedReport]) -> tuple[Report, list[MergedResult]]:
    """Merges the reports of a split run. Returns the report, and each result's files. Raises InputError."""
    # A test that several parts ran keeps every result, so that a second try can't erase a failure.
    parts = list({part.report.model_dump_json(): part for part in parts}.values())
    _check_same_run(parts)
    reports = [part.report for part in parts]
    entries, not_run = _entries(parts), _not_run(reports)
    first = next((report for report in reports if report.versions.kubernetes), reports[0])
    whole = {
        "interrupted": any(report.interrupted for report in reports) and any(not_run.values()),
        "started": min(report.started for report in reports),
        "seconds": round(sum(report.seconds for report in reports), 3),
        "commands": [command for report in reports for command in report.commands],
        "late_crashes": sorted(crash for report in reports for crash in report.late_crashes),
        "late_hangs": sorted(hang for report in reports for hang in report.late_hangs),
        "targets": _targets(parts),
        "results": [entry.result for entry in entries],
    }
    named = {suite.name for report in reports for suite in report.suites}.intersection(suite_names())
    built_in = named.union(*(report.suites_not_run for report in reports)) or None
    return summarise(first.model_copy(update=whole), not_run, built_in), entries


def _check_same_run(parts: Sequence[SavedReport]) -> None:
    for what, read in _MUST_MATCH.items():
        known = [part for part in parts if read(part.report)]
        for part in known:
            if (own := read(part.report)) != (other := read(known[0].report)):
                raise InputError(
                    f"its {what} is {own}, and that of {known[0].path} is {other}; "
                    "merge only the parts of one run, or use `schedtest compare`",
                    Place(part.path),
                )


def _entries(parts: Sequence[SavedReport]) -> list[MergedResult]:
    entries = [
        MergedResult(result, timeline, part.evidence(result))
        for part in parts
        for result, timeline in zip(part.report.results, part.timelines(), strict=True)
    ]
    entries.sort(key=lambda entry: place_in_report(entry.result))
    rounds: Counter[object] = Counter()
    for index, entry in enumerate(entries):
        result = entry.result
        test = (result.target, result.suite, result.name)
        rounds[test] += 1
        renumbered = result.model_copy(update={"round": rounds[test], "evidence": ""})
        entries[index] = entry._replace(result=renumbered)
    return entries


def _not_run(reports: Sequence[Report]) -> dict[tuple[str, str], set[str]]:
    """Returns, by target and suite, the tests that none of the reports ran to the end."""
    left_out: dict[tuple[str, str], set[str]] = {}
    ran: dict[tuple[str, str], set[str]] = {}
    for report in reports:
        own = {(suite.target, suite.name): set(suite.not_run) for suite in report.suites}
        for key, names in own.items():
            left_out.setdefault(key, set()).update(names)
        for result in report.results:
            if result.name not in own.get(key := (result.target, result.suite), ()):
                ran.setdefault(key, set()).add(result.name)
    return {key: names - ran.get(key, set()) for key, names in left_out.items()}


def _targets(parts: Sequence[SavedReport]) -> list[TargetInfo]:
    targets: dict[str, TargetInfo] = {}
    for part in parts:
        for target in part.report.targets:
            earlier = targets.get(target.name, target)
            if earlier.model_dump(exclude={"missing"}) != target.model_dump(exclude={"missing"}):
                raise InputError(
                    f"its target {target.name} is not described as in an earlier report; "
                    "merge only the parts of one run, or give the targets different names",
                    Place(part.path),
                )
            missing = sorted({*earlier.missing, *target.missing})
            targets[target.name] = target.model_copy(update={"missing": missing})
    return list(targets.values())
