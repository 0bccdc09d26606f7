"""Finds mistakes in steps without running them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.files.located import Map, place_of, without
from pytest_schedtest.files.scalars import listed
from pytest_schedtest.files.variables import KEEP, Unknown, substitute
from pytest_schedtest.harness.model.conditions import parse_conditions, refuse_empty_keys
from pytest_schedtest.harness.model.fields import FieldProblem, find_field_problems
from pytest_schedtest.harness.model.header import ScenarioHeader
from pytest_schedtest.harness.model.references import Reference
from pytest_schedtest.harness.model.variables import RESERVED, VariableScope
from pytest_schedtest.harness.steps.facts import StepFacts, facts_of
from pytest_schedtest.harness.steps.reading import WrittenStep, read_steps
from pytest_schedtest.kube.schema import client_schema
from pytest_schedtest.target.loading import check_launch_variables
from pytest_schedtest.target.model import Target

_UNKNOWN = Unknown("unknown")
_CHECK_VERBS = ("expect", "stays")


def check_scenario(
    header: ScenarioHeader, steps: Sequence[WrittenStep], document: Map, *, hints: Sequence[str] = ()
) -> StepFacts:
    """Checks a scenario without a cluster, and returns its facts. `hints` are variable names to suggest."""
    scope = VariableScope.unknown()
    scope.values.update(dict.fromkeys(hints, _UNKNOWN))
    always = check_header(document, hints=hints)
    known = _walk(steps, scope)
    known.add(replace(always, needs=[]))
    if not known.makes_anything and not header.controllers:
        for reference, place in known.references:
            _check_pod(reference, known, place)
    return known


def find_field_mistakes(facts: StepFacts) -> Iterator[FieldProblem]:
    """Yields the wrong fields in `match` patterns and patches. Custom resources are not checked."""
    for key, patterns in (("match", facts.matches), ("patch", facts.merges)):
        for reference, pattern in patterns:
            schema = client_schema(reference.kind_name, reference.api_version)
            for problem in find_field_problems(pattern, schema, reference.kind_name):
                yield replace(problem, message=f"{key}: {problem.message}")


def check_fields(facts: StepFacts) -> None:
    for problem in find_field_mistakes(facts):
        if problem.is_certain:
            raise InputError(problem.message, problem.place)


def check_empty_keys(document: Map) -> None:
    """Raises InputError if a condition's key has no value in the file. A case may still set one to null."""
    refuse_empty_keys(document, ["always"])
    conditions = list(listed(document.get("always")))
    steps = list(listed(document.get("steps")))
    for step in steps:
        if isinstance(step, list):
            steps += step
        elif isinstance(step, dict):
            conditions += [one for verb in _CHECK_VERBS for one in listed(step.get(verb))]
    for condition in conditions:
        if isinstance(condition, dict):
            refuse_empty_keys(condition, condition)
            for part in (condition.get("requests"), condition.get("count")):
                if isinstance(part, dict):
                    refuse_empty_keys(part, part)


def check_header(header: Map, *, hints: Sequence[str] = ()) -> StepFacts:
    """Checks the `params` and `always` of a file or a marker."""
    suggestions = dict.fromkeys(hints, _UNKNOWN)
    check_launch_variables(without(header, set(header) - {"params"}), suggestions)
    if header.get("always") is None:
        return StepFacts()
    always, place = header["always"], place_of(header, "always")
    conditions = parse_conditions(
        VariableScope.unknown().resolve(always, place, **suggestions), place, verb="always"
    )
    return facts_of(conditions)


def check_target(target: Target) -> None:
    """Checks the steps and templates of a target file."""

    def new_scope() -> VariableScope:
        scope = VariableScope.unknown()
        scope.values["param"] = dict.fromkeys(target.params, _UNKNOWN)
        return scope

    new_scope().resolve(
        [target.pod_template, target.node_template, target.claim_template, target.canary_template]
    )
    new_scope().resolve(target.queue_template, queue=_UNKNOWN)
    for steps in filter(None, (target.setup, target.ready)):
        _walk(read_steps(steps, place_of(steps)), new_scope())
    for steps in target.define.values():
        scope = new_scope()

        def argument(name: str, scope: VariableScope = scope) -> Any:
            root = re.split(r"[.+ ]|(?<=^now)-", name)[0]
            if root == "namespaces":  # The calling scenario may have created the namespace.
                scope.values[root].setdefault(name.partition(".")[2], _UNKNOWN)
            elif root not in RESERVED:
                scope.values[root] = _UNKNOWN
            return KEEP

        substitute(steps, argument, final=False)
        _walk(read_steps(steps, place_of(steps)), scope, whole=False)


def _walk(steps: Iterable[WrittenStep], scope: VariableScope, *, whole: bool = True) -> StepFacts:
    """Checks steps in order, and returns their facts. `whole=False` allows names from outside these steps."""
    known = StepFacts(makes_anything=not whole)
    for written in steps:
        for part in written.parts(scope):
            if isinstance(part.body, Unknown) or isinstance(_whole_value(part, scope), Unknown):
                known.makes_anything = True
                known.checks |= part.verb in _CHECK_VERBS
                continue
            facts = part.parse(scope).facts()
            _check_order(facts, known, part.place)
            scope.values.update(dict.fromkeys(facts.saves, _UNKNOWN))
            scope.values["namespaces"].update(dict.fromkeys(facts.aliases, _UNKNOWN))
            known.add(facts)
    return known


def _whole_value(part: WrittenStep, scope: VariableScope) -> Any:
    return scope.resolve(part.body, part.place) if isinstance(part.body, str) else None


def _check_order(facts: StepFacts, before: StepFacts, place: Place | None) -> None:
    if taken := next((name for name in facts.saves if name in RESERVED), None):
        raise InputError(f"${{{taken}}} is built in; save the object under another name", place)
    if before.makes_anything:
        return
    for name in facts.releases:
        if name not in before.arms and not isinstance(name, Unknown):
            raise InputError(
                f"no earlier fault has 'as: {name}'; {suggest(name, [*before.arms, 'all'])}", place
            )
    for name in facts.answers:
        if name not in before.held_pods and any(made == name for _, made in before.makes_pods):
            raise InputError(f"pod {name} is never held; create it with 'hold: true'", place)


def _check_pod(reference: Reference, known: StepFacts, place: Place | None) -> None:
    name, namespace = reference.object_name, reference.namespace or ""
    if reference.kind_name != "Pod" or name is None or isinstance(name, Unknown):
        return
    homes = [home for home, made in known.makes_pods if made == name]
    if any(isinstance(home, Unknown) for home in [*homes, namespace] if homes) or namespace in homes:
        return
    if homes:
        remedy = f"write 'namespace: {homes[0]}' here" if homes[0] else "remove 'namespace' here"
        raise InputError(f"pod {name!r} is created in another namespace; {remedy}", place)
    if namespace in ("", *known.aliases) or isinstance(namespace, Unknown):
        names = [made for _, made in known.makes_pods]
        remedy = suggest(name, names) if names else "add a 'create' step for it"
        raise InputError(f"nothing in this scenario creates pod {name!r}; {remedy}", place)
