"""Judges a test when it ends, and prepares what pytest's report and schedtest's will say about it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pytest

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.model.errors import (
    CANNOT_JUDGE,
    MissingNameError,
    NotStartedError,
)
from pytest_schedtest.harness.results.examiner import Examiner
from pytest_schedtest.harness.results.snapshot import take_snapshot
from pytest_schedtest.harness.results.verdict import ScenarioResult, Verdict, VerdictRules, judge, judge_error
from pytest_schedtest.harness.runner.scenario_runner import ScenarioRunner
from pytest_schedtest.harness.session.harness_session import HarnessSession
from pytest_schedtest.harness.session.loop_thread import LoopThread
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.redactor import Redactor
from pytest_schedtest.kube.versions import format_version
from pytest_schedtest.plugin.exceptions import wrap_harness_bug
from pytest_schedtest.plugin.items import ScenarioTest, rerun_command
from pytest_schedtest.plugin.pytest_reports import (
    show_verdict,
)
from pytest_schedtest.plugin.report_data import evidence_data, result_data
from pytest_schedtest.plugin.settings import Settings
from pytest_schedtest.scenario.names import misspelling


@dataclass
class RunState:
    """The state of one test, which pytest's set-up, call, teardown and report hooks share."""

    test: ScenarioTest
    runner: ScenarioRunner | None = None
    redactor: Redactor | None = None
    result: ScenarioResult | None = None
    """The test's result. None until it is judged, or if the test is skipped or its own code breaks."""
    update_report: Callable[[pytest.TestReport], None] | None = None
    """Puts the result into the next report that pytest makes for the test."""


@dataclass
class Judge:
    """Judges the tests of one pytest process. `loop` is None if no scenario has begun, or the run is over."""

    settings: Settings
    session: HarnessSession
    loop: LoopThread | None

    def conclude(
        self, item: pytest.Item, progress: RunState, raised: Exception | None
    ) -> ScenarioResult | None:
        """Judges a test. Returns None if its own code broke."""
        try:
            result = self._judge(progress, raised)
        except Exception as error:  # noqa: BLE001 - it is reported with its traceback
            result = judge_error(wrap_harness_bug(error))
        if result is None or (result.error is not None and not isinstance(result.error, CANNOT_JUDGE)):
            return None
        test, redactor = progress.test, self.session.redactor
        texts = [redactor.text(result.text)]
        if result.verdict in (Verdict.FAILED, Verdict.ERROR) and (note := self.session.note_failure()):
            texts.append(note)
        if any(texts) and not isinstance(raised, NotStartedError):
            texts.append(f"to run it again:\n  {rerun_command(item, test.target, self.settings)}")
        reason, step = redactor.text(result.reason), redactor.text(result.step)
        final = replace(
            result, reason=reason, text="\n\n".join(texts), step=step, cause=redactor.text(result.cause)
        )
        progress.result = final if progress.runner else None
        data = self._report_data(test, final, progress.runner, item.config.rootpath)

        def update_report(report: pytest.TestReport) -> None:
            vars(report).update(data)
            show_verdict(report, test, final, raised, redactor)

        progress.update_report = update_report
        return final

    def _judge(self, progress: RunState, raised: Exception | None) -> ScenarioResult | None:
        test, runner, settings = progress.test, progress.runner, self.settings
        if isinstance(raised, MissingNameError):
            # A misspelt name is the scenario's error. Otherwise the test would be skipped on every target.
            step, replicas = (
                (runner.state.log.last_step, runner.installed.components) if runner else (None, {})
            )
            if problem := misspelling(raised.kind, raised.name, settings.targets.values(), also=replicas):
                raised = InputError(problem, step.place if step else test.place)
        if runner is None or self.loop is None:
            return judge_error(raised) if isinstance(raised, CANNOT_JUDGE) else None
        target, version = runner.state.target, runner.cluster.backend.version
        rules = VerdictRules.for_test(test.header, test.case, target, version, strict=settings.strict)
        return judge(self.loop.run(Examiner(runner, rules, not settings.keep).examine(raised)), rules)

    def _report_data(
        self, test: ScenarioTest, result: ScenarioResult, runner: ScenarioRunner | None, root: Path
    ) -> Obj:
        found = result_data(test, result, self.settings.targets[test.target], root)
        snapshot = None
        if runner:
            found["release"] = format_version(runner.cluster.backend.version)
            if "permit" in test.header.requires and runner.state.hold_location:
                found["note"] = f"pods are held {runner.state.hold_location}"
            if self.loop and self.settings.report:
                snapshot = self.loop.call(partial(take_snapshot, runner, with_logs=result.has_evidence))
        evidence = evidence_data(result, snapshot) if self.settings.report else {}
        return {"schedtest_found": found, "schedtest_records": evidence}
