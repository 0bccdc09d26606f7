"""Collects a scenario file as a module of parametrised test functions."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from pytest_schedtest.files.errors import InputError, suggest
from pytest_schedtest.harness.api import Schedtest
from pytest_schedtest.scenario.loading import Case, Scenario, load_scenarios


class ScenarioFile(pytest.Module):
    """The pytest collector of a scenario file. `only` names the tests to keep; "" keeps all of them."""

    def __init__(self, *, source: Path, only: Sequence[str] = ("",), **node: Any) -> None:
        super().__init__(**node)
        self.source = source
        self._only = only

    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        try:
            scenarios = load_scenarios(self.source)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        module = ModuleType(self.source.name)
        vars(module).update({scenario.id: _function(scenario) for scenario in scenarios})
        self.obj = module
        tests = list(super().collect())
        if "" in self._only:
            return tests
        for name in self._only:
            if not any(_is_named(test, name) for test in tests):
                raise self.CollectError(
                    f"there is no test {name!r}; {suggest(name, [test.name for test in tests])}"
                )
        return [test for test in tests if any(_is_named(test, name) for name in self._only)]


def case_of(item: pytest.Item) -> Case | None:
    """Returns the case that a test runs, if the test comes from a scenario file."""
    only_case = getattr(getattr(item, "function", None), "schedtest_case", None)
    return only_case or getattr(getattr(item, "callspec", None), "params", {}).get("schedtest_case")


def _is_named(test: pytest.Item | pytest.Collector, name: str) -> bool:
    return name in (test.name, test.name.partition("[")[0])


def _function(scenario: Scenario) -> Callable[..., None]:
    def run_only_case(schedtest: Schedtest) -> None:
        run_case(schedtest, scenario.cases[0])

    def run_case(schedtest: Schedtest, schedtest_case: Case) -> None:
        case = schedtest_case
        schedtest._perform_file(case.steps, case.variables, case.template.place)  # noqa: SLF001

    function: Any = run_case if scenario.cases[0].name else run_only_case
    function.__test__, function.__name__, function.__doc__ = True, scenario.id, scenario.title
    # Editors and reports ask the code object where a test is written.
    place = scenario.place
    function.__code__ = function.__code__.replace(co_filename=str(place.path), co_firstlineno=place.line)
    if not scenario.cases[0].name:
        function.schedtest_case = scenario.cases[0]
    else:
        pytest.mark.parametrize("schedtest_case", scenario.cases, ids=[c.name for c in scenario.cases])(
            function
        )
    pytest.mark.schedtest(function)
    return function  # type: ignore[no-any-return]
