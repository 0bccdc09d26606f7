"""Reads a scenario file."""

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
from pytest_schedtest.files.reader import MAX_FILE_BYTES, Builder, parse_documents, read_documents, read_text
from pytest_schedtest.files.scalars import Identifier
from pytest_schedtest.files.shipped import is_shipped
from pytest_schedtest.files.validation import Model, validate
from pytest_schedtest.files.variables import KEEP, look_up, substitute
from pytest_schedtest.harness.model.header import ScenarioHeader
from pytest_schedtest.harness.model.variables import RESERVED
from pytest_schedtest.harness.steps.facts import StepFacts
from pytest_schedtest.harness.steps.reading import WrittenStep, read_steps
from pytest_schedtest.scenario.checks import check_empty_keys, check_fields, check_scenario
from pytest_schedtest.scenario.limits import MAX_CASES, SizeBudget, size_of

_OPEN_KEYS = ("id", "steps", "always", "params")
_PYTESTS_OWN = re.compile(
    r"__\w+__|pytest(mark|_\w+)|(setup|teardown)_(module|function)|(setUp|tearDown)Module"
)


class _Cases(Model):
    cases: (
        Annotated[dict[Identifier, dict[str, Any] | None], Field(min_length=1, max_length=MAX_CASES)] | None
    ) = None


class _Document(ScenarioHeader):
    api_version: Literal["sched.test/v1"]
    kind: Literal["Scenario"]
    steps: SkipValidation[list[Any]]


@dataclass(frozen=True)
class Case:
    """One case of a scenario, which runs as one test. A scenario without `cases` has one, named ""."""

    name: str
    template: Map
    """The scenario's YAML document, before the case's variables are filled in."""
    variables: dict[str, Any]

    @cached_property
    def document(self) -> Map:
        return _fill(self.template, self.variables)

    @cached_property
    def header(self) -> ScenarioHeader:
        """The validated header, without the features that `full_header` adds."""
        bare = without(self.template, ())
        bare["steps"] = []
        return validate(_Document, _fill(bare, self.variables), bare.place, also=["cases"])

    @cached_property
    def steps(self) -> list[WrittenStep]:
        return list(read_steps(self.document["steps"], place_of(self.document, "steps")))

    @cached_property
    def facts(self) -> StepFacts:
        """What the steps create, name and need. Raises InputError for a mistake in the steps."""
        with _in_case(self.name, self.template.place):
            return check_scenario(self.header, self.steps, self.document, hints=list(self.variables))

    @cached_property
    def full_header(self) -> ScenarioHeader:
        """The header, with the features that the steps need added to `requires`."""
        return self.header.model_copy(update={"requires": sorted({*self.header.requires, *self.facts.needs})})


@dataclass(frozen=True)
class _BuiltInCase(Case):
    """A case whose template ends before `steps`. The whole file is read when they are needed."""

    path: Path

    @cached_property
    def document(self) -> Map:
        return _fill(without(read_documents(self.path)[0], ["cases"]), self.variables)


@dataclass(frozen=True)
class Scenario:
    """A scenario with its cases, read from one YAML document of a scenario file."""

    id: str
    title: str
    place: Place
    cases: list[Case]


def load_scenarios(path: Path, *, eager: bool = False) -> list[Scenario]:
    """Returns a file's scenarios. Raises InputError for any mistake that shows without a cluster.

    Unless `eager`, a built-in case's steps are read on use: reading them all delays the first verdict.
    """
    if is_shipped(path) and not eager:
        return [_load_built_in(path)]
    budget = SizeBudget()
    # Every document's size is counted before any step is checked, since checking is slow.
    expanded = [(document, _expand(document, budget)) for document in read_documents(path)]
    scenarios: dict[str, Scenario] = {}
    for document, cases in expanded:
        headers = [case.header for case in cases]
        check_empty_keys(document)
        for case in cases:
            facts = case.facts
            with _in_case(case.name, document.place):
                check_fields(facts)
        scenario = Scenario(headers[0].id, headers[0].title, document.place or Place(path, 1), cases)
        if first := scenarios.get(scenario.id):
            problem = f"duplicate id {scenario.id!r}, first on line {first.place.line}; rename one"
            raise InputError(problem, place_of(document, "id"))
        if _PYTESTS_OWN.fullmatch(scenario.id):
            problem = f"pytest gives the name {scenario.id!r} a meaning of its own; choose another id"
            raise InputError(problem, scenario.place)
        scenarios[scenario.id] = scenario
    return list(scenarios.values())


def _load_built_in(path: Path) -> Scenario:
    """Reads a built-in file up to `steps`, which is the last key of its only scenario."""
    [head] = parse_documents(read_text(path, MAX_FILE_BYTES).partition("\nsteps:")[0], path, Builder)
    template, table = without(head, ["cases"]), head.get("cases", {"": None})
    cases: list[Case] = [_BuiltInCase(name, template, values or {}, path) for name, values in table.items()]
    return Scenario(head["id"], head["title"], head.place or Place(path, 1), cases)


@contextmanager
def _in_case(name: str, place: Place | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(
            f"{error.problem} (in case {name})" if name else error.problem, error.place or place
        ) from None


def _expand(document: Map, budget: SizeBudget) -> list[Case]:
    place = document.place
    if document.get("kind") == "Target":
        raise InputError("this is a target; rename the file, and pass it with --schedtest-target=FILE", place)
    table = validate(_Cases, without(document, set(document) - {"cases"}), place).cases or {"": None}
    common = without(document, ["cases"])
    cases = [Case(name, common, (document["cases"][name] if name else None) or {}) for name in table]
    size = size_of(common)
    budget.spend_values(size * len(cases), place_of(document, "cases"))
    for case in cases:
        _check_size_and_form(case, budget, size, place_of(document, "cases", case.name))
    return cases


def _check_size_and_form(case: Case, budget: SizeBudget, paid: int, place: Place | None) -> None:
    """Raises InputError if a case is malformed or too large. `paid` is the size already counted."""
    if taken := next((key for key in case.variables if key in RESERVED), None):
        problem = f"${{{taken}}} is built in; give this key another name"
        raise InputError(problem, place_of(case.variables, taken))
    with _in_case(case.name, case.template.place):
        budget.spend_values(max(size_of(case.document) - paid, 0), place)
        validate(_Document, case.document, case.template.place, also=["cases"])
        if not case.steps:
            problem = "there are no steps; add one, like '- create: {node: n1}'"
            raise InputError(problem, place_of(case.document, "steps"))
        budget.spend_counts(case.steps)


def _fill(document: Map, variables: dict[str, Any]) -> Map:
    """Returns the document with a case's values in place. Variables that a run will set stay as they are."""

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
