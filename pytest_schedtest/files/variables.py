"""Substitutes `${name}` variables."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import orjson

from pytest_schedtest.files.errors import InputError, Place, suggest
from pytest_schedtest.files.located import Map, Seq, place_of

_TOKEN = re.compile(r"\$\$\{|\$\{([^{}]*)\}|\$\{")
_MAX_VALUES = 1_000_000
_CHARACTERS_PER_VALUE = 20

KEEP = object()
"""A `Lookup` function returns this value to leave a variable for a later substitution."""

Lookup = Callable[[str], Any]
Keys = tuple[str, ...]


class Unknown(str):
    """A placeholder for a variable whose value is known only at run time. Validation accepts it anywhere."""

    __slots__ = ()


def look_up(name: str, variables: Mapping[str, Any]) -> Any:
    """Returns the value of a dotted name, such as `winner.metadata.labels.app.kubernetes.io/name`."""
    value: Any = variables
    parts = name.split(".")
    while parts and not isinstance(value, Unknown):
        indexed = dict(enumerate(value)) if isinstance(value, list) else value
        members = {str(k): v for k, v in indexed.items()} if isinstance(indexed, Mapping) else {}
        length = next((n for n in range(len(parts), 0, -1) if ".".join(parts[:n]) in members), 0)
        if not length:
            remedy = suggest(parts[0], members)
            raise InputError(f"undefined variable ${{{name}}}; {remedy} (a literal '${{' is written '$${{')")
        value, parts = members[".".join(parts[:length])], parts[length:]
    return value


def substitute(value: Any, lookup: Lookup, *, final: bool = True, place: Place | None = None) -> Any:
    """Returns a copy of `value` with each `${name}` replaced, in keys too.

    A text that is only a variable takes that variable's type. Unless `final`, `$${` and an open `${` stay.
    """
    return map_scalars(value, _Substitution(lookup, final=final).scalar, place)


def variables_in(value: Any) -> set[str]:
    """Returns the names of all variables in a nested value, in its keys too. `$${` starts no variable."""
    if isinstance(value, str):
        return {token[1].strip() for token in _TOKEN.finditer(value) if token[1] is not None}
    if isinstance(value, Mapping):
        return variables_in(list(value.items()))
    if isinstance(value, list | tuple):
        return {name for item in value for name in variables_in(item)}
    return set()


def as_text(value: Any) -> str:
    """Returns a string unchanged, and any other value as JSON."""
    return value if isinstance(value, str) else orjson.dumps(value, default=str).decode()


def map_scalars(
    value: Any, convert: Callable[[Any, Keys, Place | None], Any], place: Place | None = None, keys: Keys = ()
) -> Any:
    """Returns a deep copy with `convert` applied to every key and scalar. Line numbers are kept."""
    # `convert` is also given the keys that lead to the scalar, and the scalar's file and line.
    if isinstance(value, Mapping):
        mapping = Map(place_of(value) or place)
        for key, member in value.items():
            at = place_of(value, key) or place
            mapping.put(as_text(convert(key, keys, at)), map_scalars(member, convert, at, (*keys, key)), at)
        return mapping
    if isinstance(value, list | tuple):
        items = Seq(place_of(value) or place)
        for index, item in enumerate(value):
            at = place_of(value, index) or place
            items.put(map_scalars(item, convert, at, keys), at)
        return items
    return convert(value, keys, place)


class _Substitution:
    def __init__(self, lookup: Lookup, *, final: bool) -> None:
        self._lookup = lookup
        self._final = final
        self._budget = _MAX_VALUES

    def scalar(self, value: Any, _: Keys, place: Place | None) -> Any:
        if not isinstance(value, str) or "${" not in value:
            return value
        try:
            return self._text(value)
        except InputError as error:
            raise InputError(error.problem, error.place or place) from None

    def _text(self, text: str) -> Any:
        whole = _TOKEN.fullmatch(text)
        if whole and whole[1] is not None:
            found = self._find(whole[1])
            return text if found is KEEP else found
        parts: list[Any] = []

        def replace(token: re.Match[str]) -> str:
            if token[0] == "$${":
                return "${" if self._final else token[0]
            if token[1] is None and not self._final:
                return token[0]
            if token[1] is None:
                raise InputError("'${' has no closing '}'; close it, or write '$${' for a literal one")
            parts.append(self._find(token[1]))
            return token[0] if parts[-1] is KEEP else as_text(parts[-1])

        result = _TOKEN.sub(replace, text)
        return Unknown(result) if any(isinstance(part, Unknown) for part in parts) else result

    def _find(self, name: str) -> Any:
        found = self._lookup(name.strip())
        if found is not KEEP:
            self._budget -= len(as_text(found)) // _CHARACTERS_PER_VALUE
            if self._budget < 0:
                raise InputError("variables expand past the limit of 20 MB; use fewer, or `count`")
        return found
