"""Turns a verdict into a pytest report."""

import pytest

from pytest_schedtest.harness.model.errors import BlockedError, Failure, NeedsProxyError, NotStartedError
from pytest_schedtest.harness.results.verdict import ScenarioResult, Verdict
from pytest_schedtest.kube.redactor import Redactor
from pytest_schedtest.plugin.exit_status import mark_repeat
from pytest_schedtest.plugin.items import ScenarioTest
from pytest_schedtest.report.model import printable_data

_ATTACHED = ("schedtest", "schedtest_test", "schedtest_plan", "schedtest_late", "schedtest_found")


def show_verdict(
    report: pytest.TestReport,
    test: ScenarioTest,
    result: ScenarioResult,
    raised: Exception | None,
    redactor: Redactor,
) -> None:
    """Sets a pytest report's outcome from a verdict, and adds `report.schedtest`, plain data for xdist."""
    not_started = raised if isinstance(raised, NotStartedError) else None
    vars(report)["schedtest"] = {
        "id": test.header.id,
        "case": test.case,
        "target": test.target,
        "level": test.header.level,
        "verdict": result.verdict.value,
        "notStarted": not_started.subject if not_started else "",
        "needsProxy": isinstance(result.error, NeedsProxyError),
        "failsRun": isinstance(result.error, BlockedError) and not result.error.is_known,
    }
    text = result.text
    if (
        isinstance(raised, AssertionError)
        and not isinstance(raised, Failure)
        and result.verdict is not Verdict.ERROR
    ):
        text = f"{redactor.text(report.longreprtext)}\n\n{text}"  # A plain `assert`, which pytest explains.
    match result.verdict:
        case Verdict.FAILED:
            report.outcome, report.longrepr, report.when = "failed", text, "call"
        case Verdict.ERROR:
            # pytest calls a failure outside the call phase an error.
            report.outcome, report.longrepr = "failed", text
            report.when = "setup" if report.when == "call" else report.when
        case Verdict.ADVISORY | Verdict.KNOWN:
            report.outcome, report.longrepr = "skipped", text
            report.wasxfail = f"{result.verdict}: {result.reason}"
        case Verdict.UNSUPPORTED | Verdict.BLOCKED:
            path, line, _ = report.location
            report.outcome = "skipped"
            report.longrepr = (path, (line or 0) + 1, f"{result.verdict}: {result.reason}")
    if not_started and not_started.is_repeat:
        mark_repeat(report)


def escape_texts(report: pytest.TestReport) -> None:
    """Escapes all that schedtest put in the report, except the evidence files in `schedtest_records`.

    Control characters must not reach the terminal or JUnit, and xdist can't send lone surrogates.
    """
    fields = vars(report)
    names = (*_ATTACHED, "longrepr", "wasxfail") if "schedtest" in fields else _ATTACHED
    fields.update({name: printable_data(fields[name]) for name in names if name in fields})


def hide_secrets(report: pytest.TestReport, redactor: Redactor) -> None:
    """Redacts secrets in a pytest report's captured output and traceback."""
    report.sections = [(title, redactor.text(text)) for title, text in report.sections]
    is_traceback = report.longrepr and not isinstance(report.longrepr, str | tuple)
    if is_traceback and (redacted := redactor.text(report.longreprtext)) != report.longreprtext:
        report.longrepr = redacted


def undo_xfail_of_error(report: pytest.TestReport) -> None:
    """Makes a test with the verdict `error` fail, even if it has an xfail marker."""
    # Otherwise a run whose target never started could pass.
    if getattr(report, "schedtest", {}).get("verdict") == Verdict.ERROR and hasattr(report, "wasxfail"):
        report.outcome = "failed"
        del report.wasxfail
