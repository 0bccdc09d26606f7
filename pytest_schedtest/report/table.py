"""Builds the summary table that the terminal, Markdown and HTML all show."""

from pytest_schedtest.report.model import VERDICTS, Report, Suite


def summary_rows(report: Report) -> list[list[str]]:
    """Returns a heading row, then each suite's verdict counts and status. Omits most all-zero columns."""
    columns: dict[str, list[int]] = {
        verdict: [suite.counts.get(verdict, 0) for suite in report.suites] for verdict in VERDICTS
    }
    counts = {**columns, "not run": [len(suite.not_run) for suite in report.suites]}
    shown = {name: column for name, column in counts.items() if any(column) or name in ("passed", "failed")}
    rows = [
        [suite.target, suite.name, *(str(column[index]) for column in shown.values()), _status(suite)]
        for index, suite in enumerate(report.suites)
    ]
    return [["target", "suite", *shown, "status"], *rows]


def _status(suite: Suite) -> str:
    is_unsupported = not suite.not_run and suite.counts.get("unsupported") == sum(suite.counts.values())
    return f"{suite.status} (all unsupported)" if is_unsupported else suite.status
