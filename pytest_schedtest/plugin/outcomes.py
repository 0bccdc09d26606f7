"""A verdict as a pytest report."""

import pytest

from pytest_schedtest.harness.errors import Failure, NotStartedError
from pytest_schedtest.harness.spec import NEEDS_PROXY
from pytest_schedtest.harness.verdict import Outcome, Verdict
from pytest_schedtest.kube.redactor import Redactor
from pytest_schedtest.plugin.items import Subject
from pytest_schedtest.plugin.status import mark_repeat
from pytest_schedtest.report.model import printable_data

_ATTACHED = ("schedtest", "schedtest_test", "schedtest_plan", "schedtest_late", "schedtest_found")


def rewrite(
    report: pytest.TestReport,
    subject: Subject,
    outcome: Outcome,
    ending: Exception | None,
    redactor: Redactor,
) -> None:
    """`report.schedtest` is plain data, so that it reaches an xdist controller."""
    not_started = ending.summary if isinstance(ending, NotStartedError) else ""
    vars(report)["schedtest"] = {
        "id": subject.spec.id,
        "case": subject.case,
        "target": subject.target,
        "level": subject.spec.level,
        "verdict": outcome.verdict.value,
        "notStarted": not_started,
        "needsProxy": outcome.verdict is Verdict.UNSUPPORTED and outcome.reason.startswith(NEEDS_PROXY),
    }
    text = outcome.text
    if (
        isinstance(ending, AssertionError)
        and not isinstance(ending, Failure)
        and outcome.verdict is not Verdict.ERROR
    ):
        text = f"{redactor.text(report.longreprtext)}\n\n{text}"  # A plain `assert`, which pytest explains.
    match outcome.verdict:
        case Verdict.FAILED:
            report.outcome, report.longrepr, report.when = "failed", text, "call"
        case Verdict.ERROR:
            # pytest calls a failure outside the call phase an error.
            report.outcome, report.longrepr = "failed", text
            report.when = "setup" if report.when == "call" else report.when
        case Verdict.ADVISORY | Verdict.KNOWN:
            report.outcome, report.longrepr = "skipped", text
            report.wasxfail = f"{outcome.verdict}: {outcome.reason}"
        case Verdict.UNSUPPORTED:
            path, line, _ = report.location
            report.outcome = "skipped"
            report.longrepr = (path, (line or 0) + 1, f"unsupported: {outcome.reason}")
    if isinstance(ending, NotStartedError) and ending.repeat:
        mark_repeat(report)


def escape_texts(report: pytest.TestReport) -> None:
    """Escapes all that schedtest put in the report, except the evidence files in `schedtest_records`.

    Control characters must not reach the terminal or JUnit, and xdist can't send lone surrogates.
    """
    fields = vars(report)
    names = (*_ATTACHED, "longrepr", "wasxfail") if "schedtest" in fields else _ATTACHED
    fields.update({name: printable_data(fields[name]) for name in names if name in fields})


def hide_secrets(report: pytest.TestReport, redactor: Redactor) -> None:
    """In what pytest itself adds: the test's output, and its own tracebacks."""
    report.sections = [(title, redactor.text(text)) for title, text in report.sections]
    is_traceback = report.longrepr and not isinstance(report.longrepr, str | tuple)
    if is_traceback and (masked := redactor.text(report.longreprtext)) != report.longreprtext:
        report.longrepr = masked


def uncover_error(report: pytest.TestReport) -> None:
    """An xfail marker hides no error: a target that never started would otherwise make a green run."""
    if getattr(report, "schedtest", {}).get("verdict") == Verdict.ERROR and hasattr(report, "wasxfail"):
        report.outcome = "failed"
        del report.wasxfail
