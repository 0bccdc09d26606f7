"""Prints the durations, the causes that failures share, and a summary of each target's suites."""

from collections.abc import Sequence

import pytest

from pytest_schedtest.report.causes import describe_member, shared_causes
from pytest_schedtest.report.durations import seconds_by_suite, slowest_tests
from pytest_schedtest.report.model import Report
from pytest_schedtest.report.summary import notices, reasons_partial
from pytest_schedtest.report.table import summary_rows

_COLOURS = {"success": "green", "partial": "yellow", "failure": "red"}
_MOST_TESTS = 40


def write_durations(terminal: pytest.TerminalReporter, report: Report, count: int) -> None:
    terminal.section("schedtest durations, in seconds")
    tables = (slowest_tests(report, count), seconds_by_suite(report))
    terminal.line("\n\n".join("\n".join(_aligned(table)) for table in tables))


def write_summary(terminal: pytest.TerminalReporter, report: Report) -> None:
    _write_causes(terminal, report)
    terminal.section("schedtest summary")
    rows = summary_rows(report)
    lines = _aligned([row[:-1] for row in rows])
    for line, (*_, status), suite in zip(lines, rows, [None, *report.suites], strict=True):
        terminal.write(f"{line}  ")
        terminal.line(status, **({_COLOURS[suite.status]: True} if suite else {}))
    if any(suite.counts.get("known") for suite in report.suites):
        terminal.line("known issues count against conformance")
    for heading, texts in notices(report):
        terminal.line("\n".join([f"{heading}:", *texts]), yellow=True)
    if reasons := reasons_partial(report):
        terminal.line(f"this run is partial: {'; '.join(reasons)}", yellow=True)


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Returns a table's lines. The first two columns hold names, and the others hold numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(cell.ljust(widths[n]) if n < 2 else cell.rjust(widths[n]) for n, cell in enumerate(row))
        for row in rows
    ]


def _write_causes(terminal: pytest.TerminalReporter, report: Report) -> None:
    if causes := shared_causes(report):
        terminal.section("schedtest causes")
    for cause in causes:
        terminal.line(f"{cause.heading}:", bold=True)
        terminal.line(f"  {cause.text}")
        for result in cause.results[:_MOST_TESTS]:
            terminal.line(f"    {describe_member(result)}")
        if len(cause.results) > _MOST_TESTS:
            terminal.line(f"    and {len(cause.results) - _MOST_TESTS:,} more")
