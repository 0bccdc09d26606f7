"""Reading a scenario file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, NoReturn

from pydantic import Field, SkipValidation

from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.files.located import Map, place_of, without
from pytest_schedtest.files.reader import read_documents
from pytest_schedtest.files.scalars import Identifier
from pytest_schedtest.files.shipped import is_shipped
from pytest_schedtest.files.validation import Model, validate
from pytest_schedtest.files.variables import KEEP, look_up, substitute
from pytest_schedtest.harness.scope import RESERVED
from pytest_schedtest.harness.spec import Spec
from pytest_schedtest.harness.steps import Written, read_steps
from pytest_schedtest.scenario.checks import check_scenario
from pytest_schedtest.scenario.limits import MAX_CASES, Budget, size_of

_OPEN_KEYS = ("id", "steps", "always", "params")
_PYTESTS_OWN = re.compile(
    r"__\w+__|pytest(mark|_\w+)|(setup|teardown)_(module|function)|(setUp|tearDown)Module"
)


class _Cases(Model):
    cases: (
        Annotated[dict[Identifier, dict[str, Any] | None], Field(min_length=1, max_length=MAX_CASES)] | None
    ) = None


class _Document(Spec):
    api_version: Literal["sched.test/v1"]
    kind: Literal["Scenario"]
    steps: SkipValidation[list[Any]]


@dataclass(frozen=True)
class Case:
    """One test. A scenario without cases has one, whose name is empty."""

    name: str
    header: Spec
    """As written."""
    steps: list[Written]
    _document: Map
    _hints: list[str]

    @cached_property
    def spec(self) -> Spec:
        """With the features that its steps need. To work those out is to check the steps."""
        with _in_case(self.name, self._document.place):
            return check_scenario(self.header, self.steps, self._document, hints=self._hints)


@dataclass(frozen=True)
class Scenario:
    """One document of a file."""

    id: str
    title: str
    place: Place
    cases: list[Case]


def load_scenarios(path: Path, *, eager: bool = False) -> list[Scenario]:
    """Raises InputError for any mistake that can be seen without a cluster.

    Unless `eager`, a built-in case's steps are checked on use: checking them all delays the first verdict.
    """
    budget = Budget()
    expanded = [(document, list(_expand(document, budget))) for document in read_documents(path)]
    scenarios: dict[str, Scenario] = {}
    for document, cases in expanded:
        specs = [case.spec if eager or not is_shipped(path) else case.header for case in cases]
        scenario = Scenario(specs[0].id, specs[0].title, document.place or Place(path, 1), cases)
        if first := scenarios.get(scenario.id):
            problem = f"duplicate id {scenario.id!r}, first on line {first.place.line}; rename one"
            raise InputError(problem, place_of(document, "id"))
        if _PYTESTS_OWN.fullmatch(scenario.id):
            problem = f"pytest gives the name {scenario.id!r} a meaning of its own; choose another id"
            raise InputError(problem, scenario.place)
        scenarios[scenario.id] = scenario
    return list(scenarios.values())


@contextmanager
def _in_case(name: str, place: Place | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.problem + f" (in case {name})" * bool(name), error.place or place) from None


def _expand(document: Map, budget: Budget) -> Iterator[Case]:
    place = document.place
    if document.get("kind") == "Target":
        raise InputError("this is a target; rename the file, and pass it with --schedtest-target=FILE", place)
    table = validate(_Cases, without(document, set(document) - {"cases"}), place).cases or {"": None}
    common = without(document, ["cases"])
    size = size_of(common)
    budget.spend_values(size * len(table), place_of(document, "cases"))
    for name in table:
        variables = (document["cases"][name] if name else None) or {}
        if taken := next((key for key in variables if key in RESERVED), None):
            raise InputError(
                f"${{{taken}}} is built in; give this key another name", place_of(variables, taken)
            )
        with _in_case(name, place):
            filled = _fill(common, variables)
            budget.spend_values(max(size_of(filled) - size, 0), place_of(document, "cases", name))
            spec = validate(_Document, filled, place, also=["cases"])
            steps = list(read_steps(filled["steps"], place_of(filled, "steps")))
            if not steps:
                problem = "there are no steps; add one, like '- create: {node: n1}'"
                raise InputError(problem, place_of(filled, "steps"))
            budget.spend_counts(steps)
        yield Case(name, spec, steps, filled, list(variables))


def _fill(document: Map, variables: dict[str, Any]) -> Map:
    """With a case's values in place. Other variables stay, but only where a run will give them a value."""

    def lookup(variable: str) -> Any:
        is_own = variable in variables or variable.partition(".")[0] in variables
        return look_up(variable, variables) if is_own else KEEP

    filled: Map = substitute(document, lookup, final=False)
    filled["id"] = document.get("id")
    filled.update(substitute(without(filled, _OPEN_KEYS), lambda variable: _refuse(variable, variables)))
    return filled


def _refuse(variable: str, variables: dict[str, Any]) -> NoReturn:
    remedy = suggest(variable, variables) if variables else "only a case's keys can be used here"
    raise InputError(f"undefined variable ${{{variable}}}; {remedy} (a literal '${{' is written '$${{')")
