"""Prints the causes that failures share, and the summary, with one row for each target and suite."""

import pytest

from pytest_schedtest.report.causes import describe_member, shared_causes
from pytest_schedtest.report.model import Report
from pytest_schedtest.report.summary import notices, reasons_partial
from pytest_schedtest.report.table import summary_rows

_COLOURS = {"success": "green", "partial": "yellow", "failure": "red"}
_MOST_TESTS = 40


def write_summary(terminal: pytest.TerminalReporter, report: Report) -> None:
    _write_causes(terminal, report)
    terminal.section("schedtest summary")
    rows = summary_rows(report)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for (*cells, status), suite in zip(rows, [None, *report.suites], strict=True):
        for index, (cell, width) in enumerate(zip(cells, widths, strict=False)):
            terminal.write(f"{cell.ljust(width) if index < 2 else cell.rjust(width)}  ")
        terminal.line(status, **({_COLOURS[suite.status]: True} if suite else {}))
    if any(suite.counts.get("known") for suite in report.suites):
        terminal.line("known issues count against conformance")
    for heading, texts in notices(report):
        terminal.line("\n".join([f"{heading}:", *texts]), yellow=True)
    if reasons := reasons_partial(report):
        terminal.line(f"this run is partial: {'; '.join(reasons)}", yellow=True)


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
