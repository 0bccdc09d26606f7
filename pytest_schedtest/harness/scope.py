"""The variables that steps can use."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.scalars import parse_duration
from pytest_schedtest.files.variables import Unknown, look_up, substitute
from pytest_schedtest.kube.objects import timestamp

RESERVED = ("namespace", "namespaces", "schedulerName", "param", "now", "i")

_NOW = re.compile(r"now(?:\s*([+-])\s*(.*))?")
_FURTHEST = 100 * 365 * 24 * 3600


class Scope:
    """A run fills it with values. A check of a file fills it with `Unknown`."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values: dict[str, Any] = {"now": "", **values}
        self.read_clock = False

    @classmethod
    def unknown(cls) -> "Scope":
        return cls(
            {"namespaces": {}, **dict.fromkeys(("namespace", "schedulerName", "param"), Unknown("unknown"))}
        )

    def resolve(self, value: Any, place: Place | None = None, **more: Any) -> Any:
        values = {**self.values, **more}
        return substitute(value, lambda name: self._look_up(name, values), place=place)

    def _look_up(self, name: str, values: Mapping[str, Any]) -> Any:
        found = _NOW.fullmatch(name)
        if not found or name in values.keys() - {"now"}:
            if name == "i" and name not in values:
                raise InputError("undefined variable ${i}; it counts objects, so add 'count: N' beside it")
            return look_up(name, values)
        self.read_clock = True
        try:
            seconds = parse_duration(found[2], limit=_FURTHEST) if found[1] else 0
        except ValueError as error:
            raise InputError(f"${{{name}}}: {error}") from None
        return timestamp(datetime.now(UTC) + timedelta(seconds=-seconds if found[1] == "-" else seconds))
