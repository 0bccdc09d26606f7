"""Records which tests were collected, so that a report can say which of them were not run."""

from collections.abc import Generator, Iterable
from contextlib import suppress
from pathlib import Path

import pytest

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.shipped import SUITES, suite_names
from pytest_schedtest.plugin.collection import ScenarioFile
from pytest_schedtest.plugin.items import describe_test, suite_of, target_of
from pytest_schedtest.report.model import name_of_test
from pytest_schedtest.scenario.loading import load_scenarios


class CollectedTests:
    """A pytest plugin that records the collected tests before options like -k and --lf deselect any."""

    def __init__(self, *, repeated: bool) -> None:
        self._repeated = repeated
        self._cases: dict[tuple[str, str], dict[str, set[str]]] = {}
        """The cases by suite and id, then by the file or class that the test is in."""

    def names(self) -> dict[str, list[str]]:
        """Returns the collected tests' names by suite. For a built-in suite, use `built_in_tests`."""
        names: dict[str, list[str]] = {suite: [] for suite, _ in self._cases}
        for (suite, short), homes in self._cases.items():
            for home, cases in homes.items() if suite not in suite_names() else ():
                names[suite] += (name_of_test(self.full_id(suite, short, home), case) for case in cases)
        return names

    def full_id(self, suite: str, short: str, home: str) -> str:
        """Returns a test's id, prefixed by its file or class if another test of the suite has the same id."""
        return f"{home}::{short}" if len(self._cases.get((suite, short), ())) > 1 else short

    def add(self, items: Iterable[pytest.Item | pytest.Collector]) -> None:
        for item in items:
            if isinstance(item.parent, ScenarioFile) and item.parent.source.is_relative_to(SUITES):
                self._note(item.parent.source.parent.name, "", "", "")  # `built_in_tests` has the names.
            elif isinstance(item, pytest.Item) and (target := target_of(item)):
                with suppress(InputError):  # It is reported if the test is selected.
                    test = describe_test(item, target, repeated=self._repeated)
                    self._note(test.suite, home_of(item), test.id, test.case)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        self.add(report.result or ())
        if isinstance(collector, ScenarioFile) and report.passed and not report.result:  # --lf skipped it.
            suite = suite_of(collector.source, collector.config.rootpath)
            for test in [("", "")] if suite in suite_names() else _tests_in(collector.source):
                self._note(suite, collector.nodeid, *test)
        return report

    def _note(self, suite: str, home: str, short: str, case: str) -> None:
        self._cases.setdefault((suite, short), {}).setdefault(home, set()).add(case)


def home_of(item: pytest.Item) -> str:
    return item.parent.nodeid if item.parent else ""


def built_in_tests(suite: str) -> list[str]:
    return [name_of_test(*test) for path in (SUITES / suite).glob("*.sched.yaml") for test in _tests_in(path)]


def _tests_in(path: Path) -> list[tuple[str, str]]:
    try:
        scenarios = load_scenarios(path)
    except InputError:
        return [(path.name, "")]
    return [(scenario.id, case.name) for scenario in scenarios for case in scenario.cases]
