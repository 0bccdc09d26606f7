"""Selects the built-in scenarios that a command line asks for."""

import os
import re
from collections.abc import Generator
from functools import cache
from pathlib import Path

import pytest

from pytest_schedtest.files.errors import suggest
from pytest_schedtest.files.shipped import SUITES, suite_names
from pytest_schedtest.plugin.collection import ScenarioFile
from pytest_schedtest.plugin.exit_status import SUFFIXES
from pytest_schedtest.plugin.imports import lasting_objects
from pytest_schedtest.plugin.options import is_typed, value_of

PREFIX = "schedtest/suites"
"""The prefix of a built-in test's node id, wherever the package is installed."""

BUILT_IN = "schedtest-built-in"
"""The name under which `BuiltInCollector` is registered."""

_BUILT_IN = re.compile(rf"(?:.*/)?{PREFIX}(?:/([^:]*))?(?:::(.*))?")


class BuiltInCollector:
    """A pytest plugin that adds built-in scenario files to the session, without searching their folders."""

    def __init__(self, wanted: dict[Path, list[str]]) -> None:
        self._wanted = wanted
        self.suites = {source.parent.name for source in wanted}

    # Runs outermost to keep these files first: after a file with a failure, --lf skips all it can't find.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            report.result[:0] = [self._file(collector, source) for source in sorted(self._wanted)]
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        with lasting_objects():
            return (yield)

    def _file(self, session: pytest.Session, source: Path) -> ScenarioFile:
        nodeid = f"{PREFIX}/{source.relative_to(SUITES).as_posix()}"
        path = session.config.rootpath / nodeid
        file = ScenarioFile.from_parent(
            session, path=path, nodeid=nodeid, source=source, only=self._wanted[source]
        )
        file.extra_keyword_matches.add(source.parent.name)
        return file


def select_built_in(config: pytest.Config) -> None:
    """Takes built-in ids out of the arguments, and collects those and any suites that were asked for."""
    wanted: dict[Path, list[str]] = {}
    has_paths = config.args_source is pytest.Config.ArgsSource.ARGS
    paths = []
    for argument in config.args if has_paths else ():
        found = _BUILT_IN.fullmatch(argument)
        if not found or (config.invocation_params.dir / argument.partition("::")[0]).exists():
            paths.append(argument)
            continue
        for source in _files(found[1] or ""):
            wanted.setdefault(source, []).append(found[2] or "")
    if is_typed(config):
        for suite in _suites(config, has_paths=has_paths):
            wanted.update({source: [""] for source in _files(suite)})
    if wanted:
        config.args[:] = paths
        config.pluginmanager.register(BuiltInCollector(wanted), BUILT_IN)


def count_selected_files(config: pytest.Config) -> int:
    """Returns how many files the arguments select, before they are collected. A test's id counts as one."""
    arguments = config.args if config.args_source is pytest.Config.ArgsSource.ARGS else []
    count = sum(len(_files(suite)) for suite in _suites(config, has_paths=bool(arguments)))
    for argument in arguments:
        path, found = config.invocation_params.dir / argument, _BUILT_IN.fullmatch(argument)
        if os.path.isdir(path):  # noqa: PTH112 - never raises
            count += sum(name.endswith((*SUFFIXES, ".py")) for *_, names in os.walk(path) for name in names)
        else:
            count += len(_files(found[1] or "")) if found else 1
    return count


def _suites(config: pytest.Config, *, has_paths: bool) -> list[str]:
    """Returns the built-in suites to run. If paths are given, suites must be on the command line."""
    # Otherwise a default suite would be added to every command that reruns one test.
    if has_paths and not is_typed(config, "suite"):
        return []
    named = value_of(config, "suite") or suite_names()
    suites = [suite for entry in named for suite in entry.replace(",", " ").split() or [""]]
    for suite in suites:
        if suite not in suite_names():
            problem = f"unknown suite {suite!r}; {suggest(suite, suite_names())}"
            raise pytest.UsageError(f"--schedtest-suite: {problem}")
    return suites


@cache
def _every_file() -> dict[str, Path]:
    return {f"{path.parent.name}/{path.name}": path for path in SUITES.glob("*/*.sched.yaml")}


def _files(part: str) -> list[Path]:
    every = _every_file()
    if found := [
        path for name, path in every.items() if f"/{name}/".startswith(f"/{part}".rstrip("/") + "/")
    ]:
        return found
    raise pytest.UsageError(f"there is no built-in {PREFIX}/{part}; {suggest(part, every)}")
