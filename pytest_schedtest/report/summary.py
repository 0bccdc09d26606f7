"""From results to the status of each suite, and of the run."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from pytest_schedtest.files.shipped import suite_names
from pytest_schedtest.report.model import VERDICTS, Report, Result, Status, Suite

_MOST_CRASHES = 3

NotRun = Mapping[tuple[str, str], Iterable[str]]
"""By target and suite, the names of the tests that were left out."""


def place_in_report(result: Result) -> tuple[object, ...]:
    """An order that does not depend on which worker ran what."""
    return result.suite, result.id, result.case, result.target, result.round


def summarise(report: Report, not_run: NotRun, built_in: Iterable[str] | None = None) -> Report:
    """The report with its suites, and with whether it is complete."""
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
    gaps = absent or any(suite.not_run for suite in suites) or any(map(_is_gap, report.results))
    judged = {result.target for result in report.results if result.verdict != "unsupported"}
    complete = not (gaps or report.interrupted) and judged == set(targets)
    return report.model_copy(update={"suites": suites, "suites_not_run": absent, "complete": complete})


def reasons_partial(report: Report) -> list[str]:
    """Why the run is not complete."""
    if report.complete:
        return []
    counted = {
        "not run": sum(len(suite.not_run) for suite in report.suites),
        "ended in an error": sum(result.verdict == "error" for result in report.results),
        "can't be judged with this target and cluster": sum(result.withheld for result in report.results),
    }
    reasons = ["it was interrupted"] * report.interrupted
    reasons += [f"{count:,} test{'s' * (count > 1)} {what}" for what, count in counted.items() if count]
    if report.suites_not_run:
        reasons.append(f"suites not run: {', '.join(report.suites_not_run)}")
    return reasons or ["nothing was judged on a target"]


def late_notices(report: Report) -> list[tuple[str, list[str]]]:
    """For crashes and for hangs after a verdict: a heading, and those that are worth showing under it."""
    notices = []
    for one, many, texts in (("crash", "crashes", report.late_crashes), ("hang", "hangs", report.late_hangs)):
        heading = f"{len(texts):,} {one if len(texts) == 1 else many} after a verdict"
        if len(texts) > _MOST_CRASHES:
            heading += f", of which the first {_MOST_CRASHES}"
        if texts:
            notices.append((heading, texts[:_MOST_CRASHES]))
    return notices


def _is_gap(result: Result) -> bool:
    return result.verdict == "error" or result.withheld


def _suite(target: str, name: str, results: Sequence[Result], not_run: list[str]) -> Suite:
    counts = Counter(result.verdict for result in results)
    status: Status = "success"
    if counts["failed"] or counts["known"]:
        status = "failure"
    elif not_run or any(map(_is_gap, results)) or counts["unsupported"] == len(results):
        status = "partial"
    tally = {verdict: counts[verdict] for verdict in VERDICTS}
    return Suite(name=name, target=target, status=status, counts=tally, not_run=not_run)
