"""Limits on the number of cases, values and objects that a scenario file may expand to."""

from collections.abc import Iterable
from typing import Any

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.located import place_of
from pytest_schedtest.files.scalars import listed
from pytest_schedtest.harness.steps.create import MAX_COUNT
from pytest_schedtest.harness.steps.reading import WrittenStep

MAX_CASES = 1000
MAX_VALUES = 1_000_000
MAX_OBJECTS = 250_000

_CHARACTERS_PER_VALUE = 100


def size_of(value: Any) -> int:
    if isinstance(value, dict):
        return 1 + sum(map(size_of, value.values()))
    if isinstance(value, list):
        return 1 + sum(map(size_of, value))
    return 1 + (len(value) // _CHARACTERS_PER_VALUE if isinstance(value, str) else 0)


class SizeBudget:
    """Counts the values and objects that a scenario file expands to. Raises InputError past a limit."""

    def __init__(self) -> None:
        self._values = 0
        self._objects = 0

    def spend_values(self, values: int, place: Place | None) -> None:
        self._values += values
        if self._values > MAX_VALUES:
            problem = f"cases and counts expand this file past the limit of {MAX_VALUES:,} values; split it"
            raise InputError(problem, place)

    def spend_counts(self, steps: Iterable[WrittenStep]) -> None:
        for item in (item for step in steps if step.verb == "create" for item in listed(step.body)):
            count = item.get("count") if isinstance(item, dict) else None
            if not isinstance(count, int) or not 0 < count <= MAX_COUNT or item.get("kind") == "Event":
                continue
            self._objects += count
            if self._objects > MAX_OBJECTS:
                problem = f"counts, over all cases, pass the limit of {MAX_OBJECTS:,} for a file; split it"
                raise InputError(problem, place_of(item, "count"))
            if "kind" in item:  # Each copy of a manifest is checked in full.
                self.spend_values(count * size_of(item), place_of(item, "count"))
