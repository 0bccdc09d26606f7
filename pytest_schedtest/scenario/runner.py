"""Running a case: each step goes to the object that Python tests use."""

from pytest_schedtest.harness.api import Schedtest
from pytest_schedtest.scenario.loading import Case


def run_case(case: Case, schedtest: Schedtest) -> None:
    schedtest._trial.run.scope.case = case.variables  # noqa: SLF001
    schedtest._trial.run.needs_check_at = case.template.place  # noqa: SLF001 - a Python test may use `assert`
    for step in case.steps:
        schedtest._perform(step)  # noqa: SLF001 - not for users, whose steps have a Python line
