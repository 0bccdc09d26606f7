"""Which tests a run could have had, so that a report can say which it left out."""

from collections.abc import Generator, Iterable
from contextlib import suppress
from pathlib import Path

import pytest

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.shipped import SUITES, suite_names
from pytest_schedtest.plugin.collection import ScenarioFile
from pytest_schedtest.plugin.items import subject_of, suite_of, target_of
from pytest_schedtest.report.model import name_of_test
from pytest_schedtest.scenario.loading import load_scenarios


class Plan:
    """Sees what is collected before -k, --lf and the like have thinned it out."""

    def __init__(self, *, repeated: bool) -> None:
        self._repeated = repeated
        self._names: dict[str, set[str]] = {}

    def names(self) -> dict[str, list[str]]:
        """By suite. Those of a built-in suite are left to `built_in_tests`."""
        return {suite: sorted(names) for suite, names in self._names.items()}

    def add(self, items: Iterable[pytest.Item | pytest.Collector]) -> None:
        for item in items:
            if isinstance(item, pytest.Item) and (target := target_of(item)):
                with suppress(InputError):  # It is reported if the test is selected.
                    subject = subject_of(item, target, repeated=self._repeated)
                    self._note(subject.suite, [name_of_test(subject.spec.id, subject.case)])

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        self.add(report.result or ())
        if isinstance(collector, ScenarioFile) and report.passed and not report.result:  # --lf skipped it.
            suite = suite_of(collector.source, collector.config.rootpath)
            self._note(suite, [] if suite in suite_names() else _tests_in(collector.source))
        return report

    def _note(self, suite: str, names: list[str]) -> None:
        self._names.setdefault(suite, set()).update(() if suite in suite_names() else names)


def built_in_tests(suite: str) -> list[str]:
    return [name for path in (SUITES / suite).glob("*.sched.yaml") for name in _tests_in(path)]


def _tests_in(path: Path) -> list[str]:
    try:
        scenarios = load_scenarios(path)
    except InputError:
        return [path.name]
    return [name_of_test(scenario.id, case.name) for scenario in scenarios for case in scenario.cases]
