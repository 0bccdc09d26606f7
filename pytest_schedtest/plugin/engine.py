"""The part of the plugin that exists only in a run with scenarios."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import pytest

from pytest_schedtest.cluster.base import Cluster, ClusterError
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.harness.aftermath import LateFaults
from pytest_schedtest.harness.api import Schedtest
from pytest_schedtest.harness.errors import MissingNameError, NameKind, NotStartedError, UnsupportedError
from pytest_schedtest.harness.judgement import TROUBLES, judge, outcome_of_trouble
from pytest_schedtest.harness.loop import LoopThread
from pytest_schedtest.harness.rig import Rig
from pytest_schedtest.harness.trial import Trial
from pytest_schedtest.harness.verdict import Outcome, Verdict
from pytest_schedtest.kube.process_state import take_copy
from pytest_schedtest.kube.redactor import Redactor
from pytest_schedtest.plugin.clusters import prepare
from pytest_schedtest.plugin.early_cluster import take_early_cluster
from pytest_schedtest.plugin.endings import FORESEEN, ending_of
from pytest_schedtest.plugin.items import Subject, rerun_command, subject_of, target_of
from pytest_schedtest.plugin.keeping import pause
from pytest_schedtest.plugin.options import is_only_looking
from pytest_schedtest.plugin.outcomes import escape_texts, hide_secrets, rewrite, uncover_error
from pytest_schedtest.plugin.plan import Plan, home_of
from pytest_schedtest.plugin.reporting import Reporter
from pytest_schedtest.plugin.results import found_of, identity_of
from pytest_schedtest.plugin.selection import BUILT_IN
from pytest_schedtest.plugin.settings import Settings, read_settings
from pytest_schedtest.plugin.status import note_unmet, refuse
from pytest_schedtest.scenario.names import misspelling

_SUBJECT = pytest.StashKey[Subject]()
_TRIAL = pytest.StashKey[Trial]()
_OUTCOME = pytest.StashKey[Outcome]()
_ENDING = pytest.StashKey[Exception | None]()
_FOUND = pytest.StashKey[dict[str, Any]]()
_REDACTOR = pytest.StashKey[Redactor]()
_KEPT = pytest.StashKey[str]()


class Engine:
    """One for each pytest process, and so one control plane for each xdist worker."""

    def __init__(self, config: pytest.Config) -> None:
        self.refusal = ""
        """Why the options can't be used."""
        self.reporter: Reporter | None = None
        self._config = config
        self._plan: Plan | None = None
        self._maker: Callable[[], Cluster] | ClusterError | InputError | None = None
        self._loop: LoopThread | None = None
        self._settings: Settings
        try:
            self._settings = read_settings(config)
        except (InputError, pytest.UsageError) as error:
            self.refusal = str(error)
        else:
            self._rig = Rig(self._make_cluster, scale=self._settings.scale, fresh=self._settings.fresh)
            self._start_reporting()

    def parametrize(self, metafunc: pytest.Metafunc) -> None:
        if self.refusal:
            return
        metafunc.parametrize("schedtest_target", list(self._settings.targets), indirect=True)
        if self._settings.repeat > 1:
            metafunc.fixturenames.append("schedtest_round")
            metafunc.parametrize("schedtest_round", range(1, self._settings.repeat + 1))

    def serve(self, item: pytest.Item, target: str) -> Iterator[Schedtest]:
        """The body of the `schedtest` fixture."""
        loop = self._loop = self._loop or LoopThread()
        subject = item.stash[_SUBJECT]
        for name in subject.spec.params:
            if problem := misspelling(NameKind.PARAM, name, self._settings.targets.values()):
                raise InputError(problem, subject.place)
        self._prepare_cluster([subject])
        trial = loop.run(self._rig.begin(subject.spec, self._settings.targets[target]))
        item.stash[_TRIAL], item.stash[_REDACTOR] = trial, self._rig.redactor
        api = Schedtest(trial, loop)
        yield api
        api._close()  # noqa: SLF001
        if _TRIAL in item.stash:  # It was skipped or interrupted, or broke in its own code.
            del item.stash[_TRIAL]
            trial.run.stage.stale = True
        if self._loop and _KEPT in item.stash:
            pause(self._config, trial.run, item.stash[_KEPT])
            loop.run(self._rig.end(trial))
            loop.run(self._rig.close())  # There is no telling what was done to it.
        elif self._loop:
            loop.run(self._rig.end(trial))

    def unmet(self) -> list[str]:
        """What `--schedtest-require` asks for in vain."""
        return [
            f"the target {name} lacks the required feature {feature}"
            for name in (() if self.refusal else self._settings.targets)
            for feature in self._settings.unmet(name)
        ]

    def pytest_collectstart(self) -> None:
        if not self.refusal and (taken := take_early_cluster(self._config)):
            self._loop, cluster = taken
            self._loop.call(partial(self._rig.warm_up, cluster))

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        if self._plan:
            self._plan.add(items)  # The first file was collected before the plan existed.
        yield
        self._config.add_cleanup(take_copy())  # Now it has what conftest.py files set on import.
        if self.refusal:
            refuse(self._config, items, self.refusal, pytest.ExitCode.USAGE_ERROR)
            return
        try:
            subjects = self._prepare(items)
        except InputError as error:
            refuse(self._config, items, str(error), pytest.ExitCode.INTERRUPTED)
            return
        note_unmet(self._config, self.unmet())
        if subjects and self._will_run(items[0].session):
            self._prepare_cluster(
                subjects
            )  # Here output is not captured, so a download can show its progress.
        if isinstance(self._maker, InputError):
            refuse(self._config, items, str(self._maker), pytest.ExitCode.USAGE_ERROR)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        try:
            yield
        except Exception as error:
            # A fixture's own `assert` says nothing about the component.
            if isinstance(ending := ending_of(error), FORESEEN):
                self._conclude(item, ending)
            raise

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        try:
            yield
        except pytest.xfail.Exception:
            raise
        except pytest.fail.Exception as error:
            self._conclude(item, AssertionError(error.msg or "").with_traceback(error.__traceback__))
            raise
        except Exception as error:
            self._conclude(item, ending_of(error))
            raise
        outcome = self._conclude(item, None)
        if outcome and outcome.verdict is not Verdict.PASSED:
            pytest.fail(outcome.reason, pytrace=False)  # So that an xfail marker sees it too.

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None, None, None]:
        try:
            yield
        except Exception as error:
            if _SUBJECT in item.stash and isinstance(ending := ending_of(error), TROUBLES):
                self._conclude(item, ending)
            raise
        if nextitem is None and self._loop:  # No scenario will follow and check the processes.
            self._loop.run(self._rig.examine_survivors())

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if self._loop and (late := self._rig.take_late_faults()) != LateFaults():
            vars(report)["schedtest_late"] = asdict(late)
        if _SUBJECT in item.stash:
            vars(report)["schedtest_test"] = identity_of(item.stash[_SUBJECT])
            if self._plan:
                vars(report)["schedtest_plan"], self._plan = self._plan.names(), None
        if outcome := item.stash.get(_OUTCOME, None):
            vars(report).update(item.stash[_FOUND])
            rewrite(report, item.stash[_SUBJECT], outcome, item.stash[_ENDING], self._rig.redactor)
            del item.stash[_OUTCOME], item.stash[_ENDING], item.stash[_FOUND]
        escape_texts(report)
        if _REDACTOR in item.stash:
            hide_secrets(report, item.stash[_REDACTOR])
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_runtest_makereport")
    def pytest_runtest_makereport_after_xfail(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        uncover_error(report)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        """Before an interrupted test's teardown, which then has nothing to wait for."""
        if self._loop:
            loop, self._loop = self._loop, None
            try:
                loop.run(self._rig.close())
            finally:
                loop.close()

    def _start_reporting(self) -> None:
        config, plugins = self._config, self._config.pluginmanager
        if is_only_looking(self._config):
            return
        self._plan = Plan(repeated=self._settings.repeat > 1)
        plugins.register(self._plan, "schedtest-plan")
        if not hasattr(config, "workerinput"):
            self.reporter = Reporter(
                config, self._settings, getattr(plugins.get_plugin(BUILT_IN), "suites", ())
            )
            plugins.register(self.reporter, "schedtest-reporter")

    def _prepare(self, items: list[pytest.Item]) -> list[Subject]:
        settings = self._settings
        ours = [(index, item, target) for index, item in enumerate(items) if (target := target_of(item))]
        for _, item, target in ours:
            subject = subject_of(item, target, repeated=settings.repeat > 1)
            full_id = self._plan.full_id(subject.suite, subject.id, home_of(item)) if self._plan else ""
            item.stash[_SUBJECT] = replace(subject, full_id=full_id)
        # Changing targets means uninstalling one, so each target's tests run together.
        order = list(settings.targets)
        for (index, _, _), (_, item, _) in zip(
            ours, sorted(ours, key=lambda one: order.index(one[2])), strict=True
        ):
            items[index] = item
        return [item.stash[_SUBJECT] for _, item, _ in ours]

    def _will_run(self, session: pytest.Session) -> bool:
        if is_only_looking(self._config):
            return False
        return not session.testsfailed or bool(self._config.getoption("continue_on_collection_errors"))

    def _prepare_cluster(self, subjects: list[Subject]) -> None:
        settings = self._settings
        if not self._maker and not all(s.spec.lack(settings.targets[s.target]) for s in subjects):
            self._prepare_maker()

    def _prepare_maker(self) -> None:
        try:
            self._maker = prepare(self._settings, self._config)
        except (ClusterError, InputError) as error:
            self._maker = error

    def _make_cluster(self) -> Cluster:
        if not callable(self._maker):
            raise self._maker or ClusterError("no cluster was prepared")
        return self._maker()

    def _conclude(self, item: pytest.Item, ending: Exception | None) -> Outcome | None:
        trial = item.stash.get(_TRIAL, None)
        try:
            outcome = self._judge(item, ending) if _SUBJECT in item.stash else None
        except Exception as error:  # noqa: BLE001 - reported, with its traceback
            outcome = outcome_of_trouble(ending_of(error))
        if outcome is None:
            return None
        redact = self._rig.redactor.text
        outcome = replace(
            outcome, reason=redact(outcome.reason), text=redact(outcome.text), step=redact(outcome.step)
        )
        if outcome.verdict in (Verdict.FAILED, Verdict.ERROR) and (note := self._rig.note_failure()):
            outcome = replace(outcome, text=f"{outcome.text}\n\n{note}")
        if outcome.text and not isinstance(ending, NotStartedError):
            command = rerun_command(item, item.stash[_SUBJECT].target, self._settings)
            outcome = replace(outcome, text=f"{outcome.text}\n\nto run it again:\n  {command}")
        if self._settings.keep and outcome.verdict is Verdict.FAILED and outcome.moment:
            item.stash[_KEPT] = outcome.text
        item.stash[_OUTCOME], item.stash[_ENDING] = outcome, ending
        item.stash[_FOUND] = self._write_up(item.stash[_SUBJECT], outcome, trial)
        return outcome

    def _write_up(self, subject: Subject, outcome: Outcome, trial: Trial | None) -> dict[str, Any]:
        found = partial(
            found_of, subject, outcome, trial.run if trial else None, self._settings, self._config.rootpath
        )
        return self._loop.call(found) if self._loop and self._settings.report else found()

    def _explain_missing_name(
        self, error: MissingNameError, subject: Subject, trial: Trial | None
    ) -> Exception:
        """A misspelt name is the scenario's error. Otherwise the test would be skipped on every target."""
        steps = trial.run.record.steps if trial else []
        replicas = trial.run.stage.components if trial else ()
        problem = misspelling(error.kind, error.name, self._settings.targets.values(), also=replicas)
        return InputError(problem, steps[-1].place if steps else subject.place) if problem else error

    def _judge(self, item: pytest.Item, ending: Exception | None) -> Outcome | None:
        """None where the test's own code broke, which pytest reports best."""
        subject, trial = item.stash[_SUBJECT], item.stash.get(_TRIAL, None)
        if isinstance(ending, MissingNameError):
            ending = self._explain_missing_name(ending, subject, trial)
        is_trouble = isinstance(ending, (UnsupportedError, *TROUBLES))
        if trial is None or self._loop is None:
            return outcome_of_trouble(ending) if ending and is_trouble else None
        known = trial.run.target.known_issue(subject.spec.id, subject.case, trial.run.site.cluster.version)
        strict, keep = self._settings.strict, self._settings.keep
        outcome = self._loop.run(judge(trial, ending, known=known, strict=strict, restart=not keep))
        del item.stash[_TRIAL]
        is_own = not is_trouble and outcome.verdict is Verdict.ERROR and outcome.text == str(ending)
        return None if is_own else outcome
