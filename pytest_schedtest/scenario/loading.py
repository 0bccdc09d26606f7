"""Reading a scenario file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, SkipValidation

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.located import Map, place_of, without
from pytest_schedtest.files.reader import read_documents
from pytest_schedtest.files.scalars import Identifier
from pytest_schedtest.files.validation import Model, validate
from pytest_schedtest.files.variables import KEEP, look_up, substitute
from pytest_schedtest.harness.scope import RESERVED
from pytest_schedtest.harness.spec import Spec
from pytest_schedtest.harness.steps import Written, read_steps
from pytest_schedtest.scenario.checks import check_scenario

MAX_CASES = 1000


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
    spec: Spec
    steps: list[Written]


@dataclass(frozen=True)
class Scenario:
    """One document of a file."""

    id: str
    title: str
    place: Place
    cases: list[Case]


def load_scenarios(path: Path) -> list[Scenario]:
    """Raises InputError for any mistake that can be seen without a cluster."""
    scenarios: dict[str, Scenario] = {}
    for document in read_documents(path):
        scenario = _load(document, place_of(document) or Place(path, 1))
        if first := scenarios.get(scenario.id):
            problem = f"duplicate id {scenario.id!r}, first on line {first.place.line}; rename one"
            raise InputError(problem, place_of(document, "id"))
        scenarios[scenario.id] = scenario
    return list(scenarios.values())


def _load(document: Map, place: Place) -> Scenario:
    if document.get("kind") == "Target":
        raise InputError("this is a target; rename the file, and pass it with --schedtest-target=FILE", place)
    table = validate(_Cases, without(document, set(document) - {"cases"}), place).cases or {"": None}
    cases = []
    for name in table:
        variables = (document["cases"][name] if name else None) or {}
        if taken := next((key for key in variables if key in RESERVED), None):
            raise InputError(
                f"${{{taken}}} is built in; give this key another name", place_of(variables, taken)
            )
        try:
            cases.append(_load_case(name, without(document, ["cases"]), variables, place))
        except InputError as error:
            raise InputError(
                error.problem + (f" (in case {name})" if name else ""), error.place or place
            ) from None
    return Scenario(cases[0].spec.id, cases[0].spec.title, place, cases)


def _load_case(name: str, document: Map, variables: dict[str, Any], place: Place) -> Case:
    def lookup(variable: str) -> Any:
        return (
            look_up(variable, variables) if {variable, variable.partition(".")[0]} & set(variables) else KEEP
        )

    filled = substitute(document, lookup, final=False)
    filled["id"] = document.get("id")
    spec = validate(_Document, filled, place, also=["cases"])
    steps = list(read_steps(filled["steps"], place_of(filled, "steps")))
    if not steps:
        raise InputError(
            "there are no steps; add one, like '- create: {node: n1}'", place_of(filled, "steps")
        )
    return Case(name, check_scenario(spec, steps, hints=list(variables)), steps)
