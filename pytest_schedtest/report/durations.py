"""Tables of where a run's time went."""

from collections import defaultdict
from collections.abc import Iterable

from pytest_schedtest.report.model import Phases, Report, Result

_HEADINGS = ("start-up", "steps", "catching up", "back-off", "settle", "clean-up", "total")


def seconds_by_suite(report: Report) -> list[list[str]]:
    """Returns a heading, a row for each target's suite, and a row of sums. Workers' seconds add up."""
    suites: defaultdict[tuple[str, str], list[Result]] = defaultdict(list)
    for result in report.results:
        suites[result.target, result.suite].append(result)
    rows = [[*key, *_sums(results, digits=1)] for key, results in suites.items()]
    return [["target", "suite", *_HEADINGS], *rows, ["all", "", *_sums(report.results, digits=1)]]


def slowest_tests(report: Report, count: int) -> list[list[str]]:
    """Returns a heading, and a row for each of the slowest tests. A count of 0 stands for all."""
    slowest = sorted(report.results, key=lambda result: -result.seconds)[: count or None]
    rows = [[result.target, result.name, *_sums([result], digits=2)] for result in slowest]
    return [["target", "test", *_HEADINGS], *rows]


def _sums(results: Iterable[Result], *, digits: int) -> list[str]:
    rows = ((result.phases or Phases()).model_dump().values() for result in results)
    sums = list(map(sum, zip(*rows, strict=True)))
    return [f"{seconds:.{digits}f}" for seconds in (*sums, sum(sums))]
