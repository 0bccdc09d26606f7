"""Checks the fields in a `match` pattern or a patch against the schema of the object's kind.

A misspelt field is absent from every object, so a negative check on it would always pass.
"""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.files.located import place_of
from pytest_schedtest.files.variables import Unknown
from pytest_schedtest.harness.model.errors import InapplicableError
from pytest_schedtest.harness.model.formatting import one_line
from pytest_schedtest.kube.resources import Resource
from pytest_schedtest.kube.schema import ANY, Schema, client_schema

_SIMILARITY_OF_A_TYPO = 0.8

FieldPath = tuple[str, ...]


@dataclass(frozen=True)
class FieldProblem:
    """A mistake in a `match` pattern or a patch: a field or a value that the kind's schema does not allow."""

    message: str
    place: Place | None
    unknown_field: str = ""
    """The path of the field, if the problem is that the schema lacks it."""
    is_certain: bool = True
    """False for an unknown field that resembles no known one. Another release may have such a field."""


def find_field_problems(pattern: Any, schema: Schema, kind: str) -> list[FieldProblem]:
    return list(_PatternWalker(schema, kind).problems(pattern, schema, (), place_of(pattern)))


def require_known_fields(pattern: Any, schema: Schema, resource: Resource, key: str) -> None:
    """Checks a pattern against the cluster's schema. `key` names the pattern in messages, like `match`.

    Raises InputError for a mistake, and InapplicableError for a field that only another release has.
    """
    problems = find_field_problems(pattern, schema, resource.kind)
    if not problems:
        return
    newest = client_schema(resource.kind, resource.api_version)
    is_valid_elsewhere = newest.field_names and not find_field_problems(pattern, newest, resource.kind)
    for problem in problems:
        if not (problem.unknown_field and is_valid_elsewhere):
            raise InputError(f"{key}: {problem.message}", problem.place)
    raise InapplicableError(
        f"a {resource.kind} has no field {problems[0].unknown_field} in this release of Kubernetes"
    )


def pattern_at(pointer: str, value: Any, schema: Schema) -> Any:
    """Converts a JSON pointer and a value to a nested pattern, so that a JSON patch can be checked."""
    if not pointer:
        return value
    step, slash, rest = pointer[1:].partition("/")
    if schema.is_list:
        return [pattern_at(slash + rest, value, schema.item())]
    key = step.replace("~1", "/").replace("~0", "~")
    return {key: pattern_at(slash + rest, value, schema.field(key) or ANY)}


@dataclass(frozen=True)
class _PatternWalker:
    root: Schema
    kind: str

    def problems(
        self, pattern: Any, schema: Schema, path: FieldPath, place: Place | None
    ) -> Iterator[FieldProblem]:
        if isinstance(pattern, dict):
            for key, value in pattern.items():
                yield from self._entry(key, value, schema, path, place_of(pattern, key) or place)
        elif isinstance(pattern, list):
            if schema.is_mapping or schema.is_scalar:
                yield FieldProblem(_wrong_shape(schema, path, pattern), place)
                return
            for index, item in enumerate(pattern):
                yield from self.problems(item, schema.item(), path, place_of(pattern, index) or place)
        elif pattern is not None and not isinstance(pattern, Unknown):
            if schema.is_mapping or schema.is_list:
                yield FieldProblem(_wrong_shape(schema, path, pattern), place)
            elif isinstance(pattern, str) and schema.choices and pattern not in map(str, schema.choices):
                remedy = suggest(pattern, map(str, schema.choices))
                yield FieldProblem(f"{'.'.join(path)} is never {pattern!r}; {remedy}", place)

    def _entry(
        self, key: str, value: Any, schema: Schema, path: FieldPath, place: Place | None
    ) -> Iterator[FieldProblem]:
        if isinstance(key, Unknown):
            return
        if key in ("$not", "$exact"):
            yield from self.problems(value, schema, path, place)
        elif key == "$regex":
            if schema.is_mapping or schema.is_list:
                yield FieldProblem(_wrong_shape(schema, path, {key: value}), place)
        elif schema.is_list or schema.is_scalar:
            yield FieldProblem(_wrong_shape(schema, path, {key: value}), place)
        elif field := schema.field(key):
            yield from self.problems(value, field, (*path, key), place)
        else:
            yield self._unknown_field(key, schema, path, place)

    def _unknown_field(self, key: str, schema: Schema, path: FieldPath, place: Place | None) -> FieldProblem:
        field = ".".join((*path, key))
        names = {name.lower(): name for name in schema.field_names}
        close = difflib.get_close_matches(key.lower(), names, n=1, cutoff=_SIMILARITY_OF_A_TYPO)
        nearest = close or difflib.get_close_matches(key.lower(), names, n=1, cutoff=0.5)
        parts = ((name, self.root.field(name)) for name in ("metadata", "spec", "status"))
        homes = [name for name, part in parts if part and key in part.field_names]
        if homes and not close:
            remedy = f"did you mean {homes[0]}.{key}?"
        elif nearest:
            remedy = f"did you mean {names[nearest[0]]!r}?"
        else:
            remedy = f"`kubectl explain {'.'.join((self.kind.lower(), *path))}` lists the fields"
        is_certain = bool(close or (homes and not path))
        return FieldProblem(f"a {self.kind} has no field {field}; {remedy}", place, field, is_certain)


def _wrong_shape(schema: Schema, path: FieldPath, given: Any) -> str:
    field, text = ".".join(path) or "the object", one_line(given, 60)
    if schema.is_list:
        return f"{field} is a list; write [{text}]"
    if schema.is_mapping:
        return f"{field} is a mapping, so it is never {text}; write it like {{key: value}}"
    return f"{field} is a single value, so it is never {text}; give one value, or a $regex for several"
