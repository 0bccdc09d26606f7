"""Decides the exit status. This is loaded in every pytest run, so it imports nothing of schedtest's."""

from collections.abc import Callable
from typing import Any

import pytest

SUFFIXES = (".sched.yaml", ".sched.yml")

_REFUSAL = "schedtest_refusal"
_STATUS = "schedtest_status"
_UNMET = "schedtest_unmet"
_UNCOLLECTED = pytest.StashKey[list[str]]()
_NOTES = pytest.StashKey[dict[str, Any]]()


def refuse(config: pytest.Config, items: list[pytest.Item], problem: str, status: pytest.ExitCode) -> None:
    """Cancels the run before any test. An xdist worker drops its tests, and tells the controller why."""
    if status == pytest.ExitCode.USAGE_ERROR and not hasattr(config, "workeroutput"):
        raise pytest.UsageError(problem)
    items.clear()
    _notes(config).update({_REFUSAL: problem, _STATUS: int(status)})


def note_unmet(config: pytest.Config, problems: list[str]) -> None:
    _notes(config)[_UNMET] = problems


def uncollected(config: pytest.Config) -> list[str]:
    """Returns the ids of the files that could not be collected."""
    return config.stash.setdefault(_UNCOLLECTED, [])


def mark_repeat(report: pytest.TestReport) -> None:
    """Turns a test's report into a skip, because an earlier test has reported the same start-up error."""
    path, line, _ = report.location
    subject = vars(report)["schedtest"]["notStarted"]
    report.outcome, report.longrepr = (
        "skipped",
        (path, (line or 0) + 1, f"not run: {subject} did not start (see the first error)"),
    )


def _notes(config: pytest.Config) -> dict[str, Any]:
    notes: dict[str, Any] | None = getattr(config, "workeroutput", None)
    return config.stash.setdefault(_NOTES, {}) if notes is None else notes


class VerdictCounter:
    """A pytest plugin that counts verdicts and sets the exit status. Under xdist the controller decides."""

    def __init__(
        self, config: pytest.Config, on_scenarios: Callable[[pytest.TestReport | None], None]
    ) -> None:
        self._config = config
        self._start_reporting = on_scenarios
        """A callback that starts reporting, even in an xdist controller, which collects no scenarios."""
        self._verdicts: set[str] = set()
        self._seen: set[str] = set()
        """The outcomes that pytest has shown: passed, failed or error. An xfail may overrule a verdict."""
        self._not_started: set[str] = set()
        self._bad_file = False
        self._without_proxy = 0

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._bad_file |= report.failed and report.nodeid.lower().endswith(SUFFIXES)
        if report.failed:
            self._seen.add("failed")
            uncollected(self._config).append(report.nodeid.partition("::")[0])
        if self._bad_file:
            self._start_reporting(None)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        """Starts reporting early, so that a run that ends before its first test replaces an old report."""
        if any(one.partition("::")[0].lower().endswith(SUFFIXES) for one in ids):
            self._start_reporting(None)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Deselects every test after a bad file, since xdist workers would go on and start clusters."""
        is_worker = hasattr(self._config, "workeroutput")
        if self._bad_file and is_worker and not self._config.getoption("continue_on_collection_errors"):
            items.clear()

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        output = getattr(node, "workeroutput", {})
        _notes(self._config).update(
            {key: output[key] for key in (_REFUSAL, _STATUS, _UNMET) if key in output}
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._count(report)
        if hasattr(report, "schedtest_test"):
            self._start_reporting(report)

    def _count(self, report: pytest.TestReport) -> None:
        result = getattr(report, "schedtest", None)
        if report.failed or (report.passed and report.when == "call"):
            self._seen.add("error" if result and result["verdict"] == "error" else report.outcome)
        if result is None:
            return
        self._verdicts.add(result["verdict"])
        if result["notStarted"]:  # Even if this report only repeats the error, and so is a skip.
            self._seen.add("error")
        if result["failsRun"]:  # The basic test may have failed only in this worker's own run of it.
            self._seen.add("failed")
        if result["needsProxy"]:
            self._without_proxy += 1
        if result["notStarted"] and report.failed:  # Each xdist worker reports the error once.
            if result["notStarted"] in self._not_started and not hasattr(self._config, "workeroutput"):
                mark_repeat(report)
            self._not_started.add(result["notStarted"])

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not hasattr(self._config, "workeroutput"):
            session.exitstatus = self._status(session.exitstatus, session.testsfailed)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        notes = _notes(self._config)
        for problem in filter(None, [notes.get(_REFUSAL), *notes.get(_UNMET, ())]):
            terminalreporter.line(f"ERROR: {problem}", red=True)
        if self._without_proxy:
            terminalreporter.line(
                f"schedtest: the target has no components, so {self._without_proxy} of its tests, "
                "which need the proxy, are unsupported, and no invariant was checked",
                yellow=True,
            )
        if self._is_unjudged():
            terminalreporter.line(
                "schedtest judged nothing: every scenario is unsupported (-rs says why)", red=True
            )

    def _is_unjudged(self) -> bool:
        return self._verdicts == {"unsupported"} and not self._seen

    def _status(self, status: int, failures: int) -> int:
        notes, code = _notes(self._config), pytest.ExitCode
        if _STATUS in notes or self._bad_file:
            return int(notes.get(_STATUS, code.INTERRUPTED))
        if not self._verdicts and not notes.get(_UNMET):
            return status
        if status == code.INTERRUPTED and 0 < (self._config.getoption("maxfail") or 0) <= failures:
            status = code.TESTS_FAILED  # xdist reports -x as an interruption.
        if status not in (code.OK, code.TESTS_FAILED):
            return status
        if "failed" in self._seen or notes.get(_UNMET):
            return code.TESTS_FAILED
        unjudged = code.NO_TESTS_COLLECTED if self._is_unjudged() else status
        return code.INTERNAL_ERROR if "error" in self._seen else unjudged
