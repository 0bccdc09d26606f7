"""The pytest plugin's entry point. It imports little and starts nothing until a run needs it."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from pytest_schedtest.plugin.exit_status import SUFFIXES, VerdictCounter
from pytest_schedtest.plugin.imports import lasting_objects, quick_imports
from pytest_schedtest.plugin.options import add_options, is_typed

if TYPE_CHECKING:
    from pytest_schedtest.harness.api import Schedtest
    from pytest_schedtest.plugin.scenario_plugin import ScenarioPlugin

_PLUGIN_NAME = "schedtest-scenarios"


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "schedtest(id, level, requires, controllers, local_only, k8s, params, always, waive): "
        "what a scenario file's header says, for a test that uses the schedtest fixture",
    )
    config.pluginmanager.register(
        VerdictCounter(config, partial(_start_reporting, config)), "schedtest-verdicts"
    )
    if is_typed(config) or any("schedtest/suites" in argument for argument in config.args):
        with lasting_objects(), quick_imports():
            # The cluster starts first, so that it comes up while the slow imports below run.
            from pytest_schedtest.plugin.early_cluster import start_early_cluster  # noqa: PLC0415

            start_early_cluster(config)
            from pytest_schedtest.plugin.selection import select_built_in  # noqa: PLC0415

        select_built_in(config)
        _prefer_work_stealing(config)


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> int | None:
    is_chosen = config.option.numprocesses != "auto" or os.environ.get("PYTEST_XDIST_AUTO_NUM_WORKERS")
    if is_chosen or not is_typed(config):
        return None
    with quick_imports():
        from pytest_schedtest.plugin.workers import choose_workers  # noqa: PLC0415

    return choose_workers(config)


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    if is_typed(session.config) and (refusal := _scenario_plugin(session.config).refusal):
        raise pytest.UsageError(refusal)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.lower().endswith(SUFFIXES):
        return None
    with quick_imports():
        from pytest_schedtest.plugin.collection import ScenarioFile  # noqa: PLC0415

    return ScenarioFile.from_parent(parent, path=file_path, source=file_path)


@pytest.hookimpl(trylast=True)
def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "schedtest_target" in metafunc.fixturenames:
        _scenario_plugin(metafunc.config).parametrize(metafunc)


@pytest.fixture
def schedtest_target(request: pytest.FixtureRequest) -> str:
    """The name of the target that this test judges."""
    if not hasattr(request, "param"):
        pytest.fail(
            "name `schedtest` as an argument of the test function or of one of its fixtures: the test is "
            "parametrised over targets, which getfixturevalue() and unittest classes don't allow",
            pytrace=False,
        )
    return str(request.param)


@pytest.fixture
def schedtest(request: pytest.FixtureRequest, schedtest_target: str) -> Iterator["Schedtest"]:
    """Provides a namespace on a real cluster with the target running, and a method for each step."""
    yield from _scenario_plugin(request.config).serve(request.node, schedtest_target)


def _prefer_work_stealing(config: pytest.Config) -> None:
    """Gives each xdist worker a stretch of the built-in tests, because neighbours share processes."""
    has_paths = config.args_source is pytest.Config.ArgsSource.ARGS
    is_chosen = any(str(word).startswith("--dist") for word in config.invocation_params.args)
    if config.getoption("dist", default="no") in ("load", "loadgroup") and not (has_paths or is_chosen):
        config.option.dist = "worksteal"


def _start_reporting(config: pytest.Config, report: pytest.TestReport | None) -> None:
    """Registers the main plugin, and passes it `report`, whose hook call it would otherwise miss."""
    if (
        not config.pluginmanager.has_plugin(_PLUGIN_NAME)
        and (reporter := _scenario_plugin(config).reporter)
        and report
    ):
        reporter.pytest_runtest_logreport(report)


def _scenario_plugin(config: pytest.Config) -> "ScenarioPlugin":
    with quick_imports():
        from pytest_schedtest.plugin.scenario_plugin import ScenarioPlugin  # noqa: PLC0415

    plugin: ScenarioPlugin | None = config.pluginmanager.get_plugin(_PLUGIN_NAME)
    if plugin is None:
        plugin = ScenarioPlugin(config)
        config.pluginmanager.register(plugin, _PLUGIN_NAME)
    return plugin
