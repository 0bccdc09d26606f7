"""`${name}` substitution."""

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
"""What a lookup returns to leave a variable for a later pass."""

Lookup = Callable[[str], Any]


class Unknown(str):
    """Stands for a value that only a run can supply. Validation lets it through."""

    __slots__ = ()


def look_up(name: str, variables: Mapping[str, Any]) -> Any:
    """The value of a dotted name, such as `winner.metadata.labels.app.kubernetes.io/name`."""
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
    """A copy with its variables replaced, in keys too. A whole-value variable keeps its type.

    A pass that is not `final` leaves `$${` and an unclosed `${` for the next one.
    """
    return _Pass(lookup, final=final).value(value, place)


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
    """How a value reads inside a longer text: itself if it is text, and otherwise JSON."""
    return value if isinstance(value, str) else orjson.dumps(value, default=str).decode()


class _Pass:
    def __init__(self, lookup: Lookup, *, final: bool) -> None:
        self._lookup = lookup
        self._final = final
        self._budget = _MAX_VALUES

    def value(self, value: Any, place: Place | None) -> Any:
        if isinstance(value, Mapping):
            mapping = Map(place_of(value) or place)
            for key, member in value.items():
                at = place_of(value, key) or place
                mapping.put(as_text(self.value(key, at)), self.value(member, at), at)
            return mapping
        if isinstance(value, list | tuple):
            items = Seq(place_of(value) or place)
            for index, item in enumerate(value):
                at = place_of(value, index) or place
                items.put(self.value(item, at), at)
            return items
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
