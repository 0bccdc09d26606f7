"""Works out the status of each suite, and of the whole run, from the results."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from pytest_schedtest.files.shipped import suite_names
from pytest_schedtest.report.model import VERDICTS, Report, Result, Status, Suite

_MAX_NOTICES = 3

NotRun = Mapping[tuple[str, str], Iterable[str]]
"""Maps a target and a suite to the names of the tests that were not run."""


def place_in_report(result: Result) -> tuple[object, ...]:
    """Returns a result's sort key, so that the report's order does not depend on the xdist workers."""
    return result.suite, result.id, result.case, result.target, result.round


def summarise(report: Report, not_run: NotRun, built_in: Iterable[str] | None = None) -> Report:
    """Returns a copy of the report with `suites`, `suites_not_run` and `complete` filled in."""
    groups: dict[tuple[str, str], list[Result]] = {key: [] for key in not_run}
    for result in report.results:
        groups.setdefault((result.target, result.suite), []).append(result)
    targets = list(dict.fromkeys([*(target.name for target in report.targets), *(key[0] for key in groups)]))
    suites = [
        _suite(*key, groups[key], sorted(set(not_run.get(key, ()))))
        for key in sorted(groups, key=lambda key: (targets.index(key[0]), key[1]))
    ]
    absent = [
        name
        for name in sorted(suite_names() if built_in is None else built_in)
        if not targets or any((target, name) not in groups for target in targets)
    ]
    gaps = absent or any(suite.not_run for suite in suites) or any(map(_is_unjudged, report.results))
    judged = {result.target for result in report.results if result.verdict != "unsupported"}
    complete = not (gaps or report.interrupted) and judged == set(targets)
    return report.model_copy(update={"suites": suites, "suites_not_run": absent, "complete": complete})


def reasons_partial(report: Report) -> list[str]:
    """Returns the reasons why the run is not complete."""
    if report.complete:
        return []
    counts = {
        "not run": sum(len(suite.not_run) for suite in report.suites),
        "ended in an error": sum(result.verdict == "error" for result in report.results),
        "blocked": sum(result.verdict == "blocked" for result in report.results),
        "can't be judged with this target and cluster": sum(result.withheld for result in report.results),
    }
    reasons = ["it was interrupted"] if report.interrupted else []
    reasons += [f"{n:,} {'test' if n == 1 else 'tests'} {what}" for what, n in counts.items() if n]
    if report.suites_not_run:
        reasons.append(f"suites not run: {', '.join(report.suites_not_run)}")
    return reasons or ["nothing was judged on a target"]


def notices(report: Report) -> list[tuple[str, list[str]]]:
    """Returns a heading and its texts for each thing that is worth knowing and changes no verdict."""
    return [*_late_notices(report), *_passed_known_issues(report)]


def _passed_known_issues(report: Report) -> list[tuple[str, list[str]]]:
    passed = (result for result in report.results if result.unexpected_pass and result.verdict == "passed")
    lines = list(dict.fromkeys(f"{result.name} on {result.target}: {result.reason}" for result in passed))
    count = f"{len(lines):,} known {'issue' if len(lines) == 1 else 'issues'}"
    heading = f"{count} passed, on a release that the list was not checked on"
    return [(heading, ["\n".join(lines)])] if lines else []


def _late_notices(report: Report) -> list[tuple[str, list[str]]]:
    """Returns a heading and the first few messages, for crashes and for hangs that followed a verdict."""
    found = []
    for one, many, texts in (("crash", "crashes", report.late_crashes), ("hang", "hangs", report.late_hangs)):
        heading = f"{len(texts):,} {one if len(texts) == 1 else many} after a verdict"
        if len(texts) > _MAX_NOTICES:
            heading += f", of which the first {_MAX_NOTICES}"
        if texts:
            found.append((heading, texts[:_MAX_NOTICES]))
    return found


def _is_unjudged(result: Result) -> bool:
    return result.verdict in ("error", "blocked") or result.withheld


def _suite(target: str, name: str, results: Sequence[Result], not_run: list[str]) -> Suite:
    counts = Counter(result.verdict for result in results)
    status: Status = "success"
    if counts["failed"] or counts["known"]:
        status = "failure"
    elif not_run or any(map(_is_unjudged, results)) or counts["unsupported"] == len(results):
        status = "partial"
    by_verdict = {verdict: counts[verdict] for verdict in VERDICTS}
    return Suite(name=name, target=target, status=status, counts=by_verdict, not_run=not_run)
