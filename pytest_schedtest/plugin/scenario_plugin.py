"""The part of the pytest plugin that exists only in a run with scenarios."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import fields, replace
from functools import partial

import pytest

from pytest_schedtest.cluster.base import Cluster, ClusterError
from pytest_schedtest.cluster.choice import Choice, prepare_cluster
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.shipped import SUITES
from pytest_schedtest.harness.api import Schedtest
from pytest_schedtest.harness.model.errors import (
    RUN_ERRORS,
    SCENARIO_EXCEPTIONS,
    NameKind,
)
from pytest_schedtest.harness.results.verdict import ScenarioResult, Verdict
from pytest_schedtest.harness.session.harness_session import HarnessSession
from pytest_schedtest.harness.session.loop_thread import LoopThread
from pytest_schedtest.kube.process_state import take_copy
from pytest_schedtest.plugin.blocking import Blocker
from pytest_schedtest.plugin.collected_tests import CollectedTests, home_of
from pytest_schedtest.plugin.early_cluster import take_early_cluster
from pytest_schedtest.plugin.exceptions import wrap_harness_bug
from pytest_schedtest.plugin.exit_status import note_unmet, refuse
from pytest_schedtest.plugin.items import ScenarioTest, describe_test, target_of
from pytest_schedtest.plugin.judging import Judge, RunState
from pytest_schedtest.plugin.options import is_only_looking
from pytest_schedtest.plugin.pause import pause
from pytest_schedtest.plugin.pytest_reports import (
    escape_texts,
    hide_secrets,
    undo_xfail_of_error,
)
from pytest_schedtest.plugin.report_data import identity_of
from pytest_schedtest.plugin.reporting import Reporter
from pytest_schedtest.plugin.selection import BUILT_IN
from pytest_schedtest.plugin.settings import Settings, read_settings
from pytest_schedtest.scenario.basics import BasicTest, run_alone
from pytest_schedtest.scenario.names import misspelling

_PROGRESS = pytest.StashKey[RunState]()


def _tests_of(session: pytest.Session) -> list[ScenarioTest]:
    return [item.stash[_PROGRESS].test for item in session.items if _PROGRESS in item.stash]


class ScenarioPlugin:
    """The pytest plugin that runs and judges scenarios. Each xdist worker has one, with its own cluster."""

    def __init__(self, config: pytest.Config) -> None:
        self.refusal = ""
        """The error message if the options are invalid, or ""."""
        self.reporter: Reporter | None = None
        self._config = config
        self._collected: CollectedTests | None = None
        self._cluster_factory: Callable[[], Cluster] | ClusterError | InputError | None = None
        self._loop: LoopThread | None = None
        self._blocker: Blocker | None = None
        self._settings: Settings
        try:
            self._settings = settings = read_settings(config)
        except (InputError, pytest.UsageError) as error:
            self.refusal = str(error)
        else:
            self._session = HarnessSession(
                self._make_cluster,
                scale=settings.scale,
                fresh=settings.fresh,
                api_settings=settings.api_settings,
            )
            self._start_reporting()

    def parametrize(self, metafunc: pytest.Metafunc) -> None:
        if self.refusal:
            return
        metafunc.parametrize("schedtest_target", list(self._settings.targets), indirect=True)
        if self._settings.repeat > 1:
            metafunc.fixturenames.append("schedtest_round")
            metafunc.parametrize("schedtest_round", range(1, self._settings.repeat + 1))

    def serve(self, item: pytest.Item, target: str) -> Iterator[Schedtest]:
        """Sets up and tears down the `schedtest` fixture."""
        loop = self._loop = self._loop or LoopThread()
        progress, session, targets = item.stash[_PROGRESS], self._session, self._settings.targets
        header = progress.test.header
        for kind, names in ((NameKind.PARAM, header.params), (NameKind.FEATURE, header.requires)):
            for problem in filter(None, (misspelling(kind, name, targets.values()) for name in names)):
                raise InputError(problem, progress.test.place)
        self._prepare_cluster([progress.test])
        self._blocker = self._blocker or Blocker(_tests_of(item.session))

        def run_basic(basic: BasicTest) -> ScenarioResult:
            case = basic.case()
            return loop.run(run_alone(session, targets[target], case.full_header, case.steps, case=case.name))

        with session.stopwatch.phase("start_up"):
            self._blocker.require_unblocked(progress.test, targets[target], run_basic)
        runner = progress.runner = loop.run(session.begin(header, targets[target]))
        progress.redactor = session.redactor
        api = Schedtest(runner, loop)
        yield api
        api._close()  # noqa: SLF001
        result, progress.runner, progress.result = progress.result, None, None
        if self._loop is None:
            return  # The run was interrupted, and the cluster is gone.
        is_paused = self._settings.keep and result and result.verdict is Verdict.FAILED and result.moment
        if result and is_paused:
            pause(self._config, runner, result.text)
        loop.run(session.end(runner, reuse_processes=bool(result and result.reuse_processes)))
        if is_paused:
            loop.run(session.close())  # The user may have changed anything in the cluster.

    def pytest_collectstart(self) -> None:
        if not self.refusal and (taken := take_early_cluster(self._config)):
            self._loop, cluster = taken
            self._loop.call(partial(self._session.open_early, cluster))

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None, None, None]:
        config = self._config
        if self._collected:
            self._collected.add(items)  # The first file was collected before this plugin was registered.
        yield
        config.add_cleanup(take_copy())  # The environment now has what conftest.py files set on import.
        if self.refusal:
            refuse(config, items, self.refusal, pytest.ExitCode.USAGE_ERROR)
            return
        try:
            tests = self._describe_and_sort(items)
        except InputError as error:
            refuse(config, items, str(error), pytest.ExitCode.INTERRUPTED)
            return
        unmet = ((name, feature) for name in self._settings.targets for feature in self._settings.unmet(name))
        note_unmet(config, [f"the target {name} lacks the required feature {one}" for name, one in unmet])
        if tests and self._will_run(items[0].session):
            self._prepare_cluster(tests)  # Output is not captured here, so a download can show its progress.
        if isinstance(self._cluster_factory, InputError):
            refuse(config, items, str(self._cluster_factory), pytest.ExitCode.USAGE_ERROR)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        if _PROGRESS in item.stash:
            self._session.stopwatch.lap()
        try:
            yield
        except Exception as error:
            # A fixture's own `assert` says nothing about the component.
            if isinstance(raised := wrap_harness_bug(error), SCENARIO_EXCEPTIONS):
                self._conclude(item, raised)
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
            self._conclude(item, wrap_harness_bug(error))
            raise
        result = self._conclude(item, None)
        if result and result.verdict is not Verdict.PASSED:
            pytest.fail(result.reason, pytrace=False)  # An xfail marker sees only a test that fails.

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None, None, None]:
        try:
            yield
        except Exception as error:
            if isinstance(raised := wrap_harness_bug(error), RUN_ERRORS):
                self._conclude(item, raised)
            raise
        if nextitem is None and self._loop:  # No scenario will follow and check the processes.
            self._loop.run(self._session.check_processes())

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if self._loop and (late := self._session.take_late_problems()):
            vars(report)["schedtest_late"] = list(map(tuple, late))
        if progress := item.stash.get(_PROGRESS, None):
            vars(report)["schedtest_test"] = identity_of(progress.test)
            if call.when == "teardown":
                vars(report)["schedtest_phases"] = self._session.stopwatch.lap()
            if self._collected:
                vars(report)["schedtest_plan"], self._collected = self._collected.names(), None
            if progress.update_report:
                progress.update_report(report)
                progress.update_report = None
        escape_texts(report)
        if progress and progress.redactor:
            hide_secrets(report, progress.redactor)
        return report

    @pytest.hookimpl(wrapper=True, tryfirst=True, specname="pytest_runtest_makereport")
    def pytest_runtest_makereport_after_xfail(self) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        undo_xfail_of_error(report)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        """Stops the cluster before an interrupted test's teardown, which then has nothing to wait for."""
        if self._loop:
            loop, self._loop = self._loop, None
            try:
                loop.run(self._session.close())
            finally:
                loop.close()

    def _start_reporting(self) -> None:
        config, plugins = self._config, self._config.pluginmanager
        if is_only_looking(config):
            return
        self._collected = CollectedTests(repeated=self._settings.repeat > 1)
        plugins.register(self._collected, "schedtest-collected")
        if not hasattr(config, "workerinput"):
            suites = getattr(plugins.get_plugin(BUILT_IN), "suites", ())
            self.reporter = Reporter(config, self._settings, suites)
            plugins.register(self.reporter, "schedtest-reporter")

    def _describe_and_sort(self, items: list[pytest.Item]) -> list[ScenarioTest]:
        """Describes each scenario test, and groups those that can share a cluster and processes."""
        ours = {index: target for index, item in enumerate(items) if (target := target_of(item))}
        for index, target in ours.items():
            item, collected = items[index], self._collected
            test = describe_test(item, target, repeated=self._settings.repeat > 1)
            full_id = collected.full_id(test.suite, test.id, home_of(item)) if collected else ""
            item.stash[_PROGRESS] = RunState(replace(test, full_id=full_id))
        names = list(self._settings.targets)

        suites = list(dict.fromkeys(items[index].stash[_PROGRESS].test.suite for index in ours))

        def group(item: pytest.Item) -> tuple[object, ...]:
            test = item.stash[_PROGRESS].test
            # A user's own tests may rely on their order.
            needs = test.process_needs if test.place.path.is_relative_to(SUITES) else (True, "")
            return names.index(test.target), test.cluster_needs, suites.index(test.suite), needs

        ordered = sorted((items[index] for index in ours), key=group)
        for index, item in zip(ours, ordered, strict=True):
            items[index] = item
        return [item.stash[_PROGRESS].test for item in ordered]

    def _will_run(self, session: pytest.Session) -> bool:
        can_go_on = not session.testsfailed or self._config.getoption("continue_on_collection_errors")
        return bool(can_go_on) and not is_only_looking(self._config)

    def _prepare_cluster(self, tests: list[ScenarioTest]) -> None:
        """Finds or downloads the cluster's binaries, once, unless all these tests are unsupported."""
        config, settings = self._config, self._settings
        if self._cluster_factory or all(
            one.header.lack_in_target(settings.targets[one.target]) for one in tests
        ):
            return
        choice = Choice(**{field.name: getattr(settings, field.name) for field in fields(Choice)})
        is_first_worker = getattr(config, "workerinput", {}).get("workerid", "gw0") == "gw0"
        try:
            self._cluster_factory = prepare_cluster(
                choice, config.invocation_params.dir, quiet=not is_first_worker
            )
        except (ClusterError, InputError) as error:
            self._cluster_factory = error

    def _make_cluster(self) -> Cluster:
        if not callable(self._cluster_factory):
            raise self._cluster_factory or ClusterError("no cluster was prepared")
        return self._cluster_factory()

    def _conclude(self, item: pytest.Item, raised: Exception | None) -> ScenarioResult | None:
        """Judges a test. Returns None if it is no scenario, or if its own code broke."""
        progress = item.stash.get(_PROGRESS, None)
        if progress is None:
            return None
        result = Judge(self._settings, self._session, self._loop).conclude(item, progress, raised)
        if result and self._blocker:
            self._blocker.note(progress.test, result)
        return result
