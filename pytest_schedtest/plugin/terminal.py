"""Prints the summary, with one row for each target and suite."""

import pytest

from pytest_schedtest.report.model import Report
from pytest_schedtest.report.summary import late_notices, reasons_partial
from pytest_schedtest.report.table import summary_rows

_COLOURS = {"success": "green", "partial": "yellow", "failure": "red"}


def write_summary(terminal: pytest.TerminalReporter, report: Report) -> None:
    terminal.section("schedtest summary")
    rows = summary_rows(report)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for (*cells, status), suite in zip(rows, [None, *report.suites], strict=True):
        for index, (cell, width) in enumerate(zip(cells, widths, strict=False)):
            terminal.write(f"{cell.ljust(width) if index < 2 else cell.rjust(width)}  ")
        terminal.line(status, **({_COLOURS[suite.status]: True} if suite else {}))
    if any(suite.counts.get("known") for suite in report.suites):
        terminal.line("known issues count against conformance")
    for heading, texts in late_notices(report):
        terminal.line("\n".join([f"{heading}:", *texts]), yellow=True)
    if reasons := reasons_partial(report):
        terminal.line(f"this run is partial: {'; '.join(reasons)}", yellow=True)
