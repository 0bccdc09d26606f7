"""Gathers the results from pytest's reports, in the controller under xdist, and writes the report."""

import platform
import re
import shlex
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from importlib import metadata
from typing import Any, TypeVar

import pytest

from pytest_schedtest.files.errors import InputError, printable
from pytest_schedtest.files.shipped import suite_names, suites_digest
from pytest_schedtest.kube.objects import timestamp
from pytest_schedtest.kube.redactor import Redactor
from pytest_schedtest.plugin.collected_tests import built_in_tests
from pytest_schedtest.plugin.exit_status import uncollected
from pytest_schedtest.plugin.items import suite_of
from pytest_schedtest.plugin.settings import Settings
from pytest_schedtest.plugin.terminal import write_durations, write_summary
from pytest_schedtest.report.evidence import FINDING
from pytest_schedtest.report.folder import Folder
from pytest_schedtest.report.model import Failure, Phases, Report, Result, TargetInfo, Versions
from pytest_schedtest.report.summary import NotRun, place_in_report, summarise
from pytest_schedtest.report.timeline import Timeline

_MOST_PLAIN_TIMELINES = 5000

T = TypeVar("T")


@dataclass
class _RunningTest:
    """A test whose set-up, call and teardown reports are still arriving."""

    identity: dict[str, Any]
    seconds: float = 0
    phases: Phases | None = None
    found: dict[str, Any] = field(default_factory=dict)


class Reporter:
    """A pytest plugin that writes evidence files and the report. `suites` are the selected built-in ones."""

    def __init__(self, config: pytest.Config, settings: Settings, suites: Iterable[str]) -> None:
        self._config = config
        self._settings = settings
        self._planned: dict[str, list[str]] = {suite: [] for suite in suites}
        self._started, self._began = timestamp(), time.monotonic()
        self._open: dict[tuple[str, object], _RunningTest] = {}
        self._done: list[tuple[Result, str]] = []
        """Each result, with its timeline as JSON, which takes the least memory."""
        self._late: list[tuple[str, str]] = []
        self._release = ""
        self._interrupted = self._cleared = False
        self._report: Report | None = None
        self._problem = ""
        self._folder = Folder(settings.report) if settings.report else None
        if settings.report:
            _interrupt_on_sigterm(config)

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._late += vars(report).pop("schedtest_late", ())  # A run's last test need not be a scenario.
        identity = getattr(report, "schedtest_test", None)
        if identity is None:
            return
        self._planned |= vars(report).pop("schedtest_plan", {})
        key = (report.nodeid, getattr(report, "node", None))
        test = self._open.setdefault(key, _RunningTest(identity))
        test.seconds += report.duration
        if phases := vars(report).pop("schedtest_phases", None):
            test.phases = Phases(**phases)
        self._clear()
        found = vars(report).pop("schedtest_found", None) or _found_by_pytest(report)
        found |= vars(report).pop("schedtest_records", {})
        if found and test.found.get("verdict") in (None, "passed"):
            test.found = found
            if getattr(report, "schedtest", {}).get("notStarted") and not report.failed:
                found.pop("files", None)  # The first test with this start-up error has the files.
        if report.when == "teardown":
            self._close(self._open.pop(key))

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # Collection errors and xdist's -x also reach this hook, as subclasses of KeyboardInterrupt.
        self._interrupted = type(excinfo.value) is KeyboardInterrupt or excinfo.errisinstance(
            pytest.exit.Exception
        )

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        """Writes the report before the cluster is stopped, which a second Ctrl-C may cut short."""
        try:
            while self._open:
                self._close(self._open.popitem()[1])
            if self._done or session.exitstatus != pytest.ExitCode.USAGE_ERROR:
                self._write()
        finally:
            yield
        if self._problem and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.INTERNAL_ERROR

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._report and self._report.results:
            if self._config.getoption("durations") is not None:
                write_durations(terminalreporter, self._report, self._config.getoption("durations"))
            write_summary(terminalreporter, self._report)
        if self._problem:
            terminalreporter.line(f"ERROR: --schedtest-report: {self._problem}", red=True)
        elif self._report and self._folder:
            terminalreporter.line(printable(f"report: {self._folder.path / 'report.html'}"))

    def _write(self) -> None:
        self._done.sort(key=lambda one: place_in_report(one[0]))
        self._report = report = self._build()
        timelines = (Timeline.model_validate_json(text) if text else None for _, text in self._done)
        self._clear()
        self._save(lambda folder: folder.write(report, list(timelines)))

    def _close(self, test: _RunningTest) -> None:
        found = test.found
        if not found:
            return  # It was skipped or interrupted, and so counts as not run.
        self._release = found.pop("release", "") or self._release
        files, timeline = found.pop("files", None), found.pop("timeline", "")
        result = Result(**test.identity, **found, seconds=round(test.seconds, 3), phases=test.phases)
        if files is not None and result.failure:
            files = {FINDING: result.failure.finding + "\n", **files}
            result = self._save(lambda folder: folder.add_evidence(result, files)) or result
        drops_timeline = not result.failure and (result.round > 1 or len(self._done) > _MOST_PLAIN_TIMELINES)
        self._done.append((result, "" if drops_timeline else timeline))

    def _clear(self) -> None:
        """Removes the previous report, once. This is done late, so that a mistyped option keeps it."""
        if self._folder and not self._cleared:
            self._cleared = True
            self._folder.clear()

    def _save(self, write: Callable[[Folder], T]) -> T | None:
        try:
            return write(self._folder) if self._folder else None
        except InputError as error:
            self._problem = str(error)
            return None

    def _build(self) -> Report:
        settings = self._settings
        command = shlex.join(["pytest", *map(str, self._config.invocation_params.args)])
        report = Report(
            api_version="sched.test/v1",
            kind="ConformanceReport",
            interrupted=self._interrupted,
            started=self._started,
            seconds=round(time.monotonic() - self._began, 3),
            commands=[Redactor().text(command)],
            versions=Versions(
                schedtest=metadata.version("pytest-schedtest"),
                kubernetes=self._release,
                pytest=pytest.__version__,
                python=platform.python_version(),
            ),
            cluster=settings.cluster,
            strict=settings.strict,
            suites_digest=suites_digest(),
            targets=[
                TargetInfo(
                    name=name,
                    features=sorted(target.offers()),
                    missing=settings.unmet(name),
                    permit_driver=target.permit.driver if target.permit else "",
                    digest=target.digest,
                )
                for name, target in settings.targets.items()
            ],
            late_crashes=sorted(text for kind, text in self._late if kind == "crash"),
            late_hangs=sorted(text for kind, text in self._late if kind == "hang"),
            results=[result for result, _ in self._done],
        )
        return summarise(report, self._not_run())

    def _not_run(self) -> NotRun:
        ran = Counter((result.target, result.suite, result.name) for result, _ in self._done)
        repeat = self._settings.repeat
        names = {s: built_in_tests(s) if s in suite_names() else own for s, own in self._planned.items()}
        root = self._config.rootpath
        for file in map(printable, uncollected(self._config)):  # The planned names are escaped too.
            suite = suite_of(root / file, root)
            names[suite] = [*names.get(suite, ()), file]
        return {
            (target, suite): [name for name in names[suite] if ran[target, suite, name] < repeat]
            for target in self._settings.targets
            for suite in names
        }


def _found_by_pytest(report: pytest.TestReport) -> dict[str, Any]:
    """Returns an `error` result for a failed test that has no verdict, or {} if it did not fail."""
    if not report.failed:
        return {}
    finding = Redactor().text(report.longreprtext)
    raised = re.search(r"^E +(.+)", finding, re.MULTILINE)
    message = getattr(
        getattr(report.longrepr, "reprcrash", None), "message", raised[1] if raised else finding
    )
    path, line, _ = report.location
    failure = Failure(
        file=path,
        line=(line or 0) + 1,
        message=Redactor().text(str(message).partition("\n")[0]),
        finding=finding,
    )
    return {"verdict": "error", "failure": failure}


def _interrupt_on_sigterm(config: pytest.Config) -> None:
    """Makes SIGTERM act like Ctrl-C, so that a job that a CI system cancels still writes its report."""
    if (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    ):
        signal.signal(signal.SIGTERM, signal.default_int_handler)

        def restore() -> None:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)

        config.add_cleanup(restore)
