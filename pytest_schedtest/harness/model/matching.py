"""Decides whether an object contains the pattern of a `match`."""

import re
from typing import Any

from pytest_schedtest.files.errors import InputError, suggest
from pytest_schedtest.files.located import place_of
from pytest_schedtest.files.variables import Unknown, as_text
from pytest_schedtest.harness.model.formatting import one_line
from pytest_schedtest.kube.quantity import parse_quantity

OPERATORS = ("$regex", "$not", "$exact")

_LABELS = frozenset({"labels", "annotations"})
# Below these fields a text is never a quantity: the label "1.10" is not the label "1.1".
_TEXT_FIELDS = _LABELS | {"matchLabels", "matchExpressions", "nodeSelector", "taints", "tolerations"}
_TEXT_FIELDS |= {"data", "name", "nodeName", "args", "command", "env"}


def check_pattern(pattern: Any) -> None:
    """Raises InputError for an unknown operator or a bad regular expression."""
    if isinstance(pattern, list):
        for item in pattern:
            check_pattern(item)
    elif isinstance(pattern, dict):
        for key, value in pattern.items():
            place = place_of(pattern, key)
            if key.startswith("$") and key not in OPERATORS:
                raise InputError(f"unknown operator {key!r}; {suggest(key, OPERATORS)}", place)
            if key == "$regex" and value is None:
                raise InputError("'$regex' has no value; give it a regular expression", place)
            if key == "$regex" and not isinstance(value, Unknown):
                try:
                    re.compile(as_text(value))
                except (re.error, OverflowError, RecursionError, FutureWarning) as error:
                    raise InputError(f"$regex: {error}; correct it, or escape it with '\\'", place) from None
            elif key != "$exact":
                check_pattern(value)


def mismatch(pattern: Any, value: Any, path: tuple[str, ...] = ()) -> str:
    """Describes the first difference between a value and a `match` pattern. Returns "" if they match."""
    if isinstance(pattern, dict):
        return _mapping_mismatch(pattern, value, path)
    if pattern == []:
        return "" if value in (None, []) else _differs(path, value, "empty")
    if isinstance(pattern, list):
        if isinstance(value, list) and _can_pair(pattern, value, path):
            return ""
        return _item_mismatch(pattern, value, path) or _differs(
            path, value, f"a list with {one_line(pattern)}"
        )
    return "" if _equal(pattern, value, path) else _differs(path, value, one_line(pattern))


def _mapping_mismatch(pattern: dict[str, Any], value: Any, path: tuple[str, ...]) -> str:
    if not pattern and not isinstance(value, dict):
        return _differs(path, value, "a mapping")
    for key, wanted in pattern.items():
        if key in OPERATORS:
            problem = (
                ""
                if _satisfies_operator(key, wanted, value, path)
                else _differs(path, value, one_line({key: wanted}))
            )
        elif isinstance(value, dict | None):
            problem = mismatch(wanted, (value or {}).get(key), (*path, key))
        else:
            problem = _differs(path, value, "a mapping")
        if problem:
            return problem
    return ""


def _item_mismatch(patterns: list[Any], value: Any, path: tuple[str, ...]) -> str:
    """Describes how the list item with a pattern's `type` or `name` differs, for a shorter message."""
    items = [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
    for pattern in (pattern for pattern in patterns if isinstance(pattern, dict)):
        for key in (key for key in ("type", "name") if isinstance(pattern.get(key), str)):
            same_name = [item for item in items if item.get(key) == pattern[key]]
            if len(same_name) == 1 and (problem := mismatch(pattern, same_name[0], (*path, pattern[key]))):
                return problem
    return ""


def _satisfies_operator(operator: str, wanted: Any, value: Any, path: tuple[str, ...]) -> bool:
    if operator == "$not":
        # The API server leaves out a field that is 0, false or "", so an absent field has that value.
        if value is None and wanted in (0, "") and _LABELS.isdisjoint(path):
            return False
        return bool(mismatch(wanted, value, path))
    if operator == "$regex":
        return not isinstance(value, dict | list | None) and bool(re.search(as_text(wanted), as_text(value)))
    return _identical(wanted, value, path)


def _identical(wanted: Any, value: Any, path: tuple[str, ...]) -> bool:
    if isinstance(wanted, dict | list) and not wanted and value is None:
        return True  # The API server leaves out what is empty.
    if isinstance(wanted, dict):
        return isinstance(value, dict) and all(
            _identical(wanted.get(key), value.get(key), (*path, key)) for key in {*wanted, *value}
        )
    if isinstance(wanted, list):
        return (
            isinstance(value, list)
            and len(wanted) == len(value)
            and all(_identical(*pair, path) for pair in zip(wanted, value, strict=True))
        )
    return _equal(wanted, value, path)


def _can_pair(patterns: list[Any], items: list[Any], path: tuple[str, ...]) -> bool:
    """Whether each pattern can be paired with a different item that matches it."""
    fits = [[n for n, item in enumerate(items) if not mismatch(pattern, item, path)] for pattern in patterns]
    owners: dict[int, int] = {}

    def place(pattern: int, tried: set[int]) -> bool:
        for item in fits[pattern]:
            if item not in tried:
                tried.add(item)
                if item not in owners or place(owners[item], tried):
                    owners[item] = pattern
                    return True
        return False

    return all(place(pattern, set()) for pattern in range(len(patterns)))


def _equal(wanted: Any, value: Any, path: tuple[str, ...]) -> bool:
    if wanted is None or value is None or isinstance(value, dict | list):
        return wanted is value
    if isinstance(wanted, bool) or isinstance(value, bool):
        return as_text(wanted).lower() == as_text(value).lower()  # `status: True` means the text "True".
    if as_text(wanted) == as_text(value):
        return True
    try:
        return _TEXT_FIELDS.isdisjoint(path) and parse_quantity(wanted) == parse_quantity(value)
    except ValueError:
        return False


def _differs(path: tuple[str, ...], value: Any, wanted: str) -> str:
    found = "absent" if value is None else one_line(value)
    return f"{'.'.join(path) or 'the object'} is {found}, not {'absent' if wanted == 'null' else wanted}"
