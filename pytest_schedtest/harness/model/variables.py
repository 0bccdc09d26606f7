"""Resolves the `${...}` variables in a scenario's steps."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.foreign_variables import escape_foreign
from pytest_schedtest.files.scalars import parse_duration
from pytest_schedtest.files.variables import KEEP, Unknown, look_up, substitute
from pytest_schedtest.kube.objects import timestamp

RESERVED = ("namespace", "namespaces", "schedulerName", "param", "now", "i")

_NOW = re.compile(r"now(?:\s*([+-])\s*(.*))?")
_DEEPEST_CALL = 20
_FURTHEST = 100 * 365 * 24 * 3600


class VariableScope:
    """Holds the variables of one scenario. A check without a cluster gives them the value `Unknown`."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values: dict[str, Any] = {"now": "", **values}
        self.case: Mapping[str, Any] = {}
        """The current case's variables, kept for manifest files. The steps have them filled in already."""
        self.used_clock = False
        """Whether `${now}` has been resolved since this was last set to False."""
        self._depth = 0

    @classmethod
    def unknown(cls) -> "VariableScope":
        return cls(
            {"namespaces": {}, **dict.fromkeys(("namespace", "schedulerName", "param"), Unknown("unknown"))}
        )

    def resolve(self, value: Any, place: Place | None = None, **more: Any) -> Any:
        values = {**self.values, **more}
        return substitute(value, lambda name: self._look_up(name, values), place=place)

    def resolve_object(self, value: Any, place: Place | None, *, in_file: bool, **more: Any) -> Any:
        """Replaces variables in a manifest, but keeps those that belong to a shell or another program."""
        known = {*self.values, *self.case, *more}
        value = escape_foreign(value, known, in_file=in_file)
        if in_file and self.case:
            value = substitute(value, self._look_up_in_case, final=False, place=place)
        return self.resolve(value, place, **more)

    @contextmanager
    def call(self, name: str, arguments: Mapping[str, Any]) -> Iterator[None]:
        """Sets the arguments of a `do` step as variables, while the target's steps are performed."""
        if self._depth > _DEEPEST_CALL:
            raise InputError(f"the target's {name!r} calls itself without end; remove the circle")
        shadowed = {key: self.values[key] for key in arguments if key in self.values}
        self.values.update(arguments)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
            self.values = {
                key: value for key, value in self.values.items() if key not in arguments
            } | shadowed

    def _look_up_in_case(self, name: str) -> Any:
        roots = {name, name.partition(".")[0]}
        return look_up(name, self.case) if roots & (self.case.keys() - self.values.keys()) else KEEP

    def _look_up(self, name: str, values: Mapping[str, Any]) -> Any:
        found = _NOW.fullmatch(name)
        if not found or name in values.keys() - {"now"}:
            if name == "i" and name not in values:
                raise InputError("undefined variable ${i}; it counts objects, so add 'count: N' beside it")
            return look_up(name, values)
        self.used_clock = True
        try:
            seconds = parse_duration(found[2], limit=_FURTHEST) if found[1] else 0
        except ValueError as error:
            raise InputError(f"${{{name}}}: {error}") from None
        return timestamp(datetime.now(UTC) + timedelta(seconds=-seconds if found[1] == "-" else seconds))
