"""Reads YAML 1.2 into JSON values that know their lines. It limits their size and depth."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import Reader, ReaderError

from pytest_schedtest.files.errors import InputError, Place
from pytest_schedtest.files.located import Map, Seq, place_of
from pytest_schedtest.files.shipped import is_shipped

MIB = 1024 * 1024
MAX_FILE_BYTES = MIB
MAX_MANIFEST_BYTES = 16 * MIB
MAX_ALIASED_VALUES = 100_000
MAX_DEPTH = 100

_CHARACTERS_PER_VALUE = 100  # A long text counts as several values, so aliases can't multiply it freely.
_CONSTANTS = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_RADIX = re.compile(r"0o[0-7]{1,20}|0x[0-9a-fA-F]{1,15}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+\.[0-9]*|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?")
_NO_BREAK_SPACE = re.compile(r"^[ -]*(?:\w+:)?\xa0", re.MULTILINE)  # As copied from a web page.
_STANDARD_TAG = re.compile(r"!|tag:yaml\.org,2002:(str|int|float|bool|null|map|seq)")


def read_documents(path: Path, *, limit: int = MAX_FILE_BYTES) -> list[Map]:
    """Returns the non-empty YAML documents of a file. Raises InputError if one is not a mapping."""
    return parse_documents(read_text(path, limit), path, Builder)


def parse_documents(text: str, path: Path, builder: type["Builder"]) -> list[Map]:
    """Returns the YAML documents in `text`. `path` is the file that error messages name."""
    try:
        return _parse(path, text, builder)
    except InputError:
        if found := _NO_BREAK_SPACE.search(text):
            place = Place(path, text.count("\n", 0, found.end()) + 1)
            raise InputError("YAML takes a no-break space for text; type a plain space", place) from None
        raise


class _Yaml(YAML):
    def official_plug_ins(self) -> list[str]:
        return []  # Searching for them takes a quarter as long as parsing a scenario's header.


def _parse(path: Path, text: str, builder: type["Builder"]) -> list[Map]:
    try:
        # The C parser is several times as fast, but differs in edge cases, which our own files avoid.
        parser = _Yaml(typ="safe", pure=not is_shipped(path))
        return list(builder(path, parser.parse(text)).documents())
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        start = f" (from line {error.context_mark.line + 1})" if error.context_mark else ""
        raise InputError(
            f"this is not valid YAML: {error.problem} {error.context or ''}{start}".rstrip()
            + '; check indentation, tabs and brackets, and quote a "${variable}" inside {} or []',
            Place(path, mark.line + 1 if mark else 1),
        ) from None
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        raise _invalid(error, text, path) from None


def _invalid(error: Exception, text: str, path: Path) -> InputError:
    line = text.count("\n", 0, getattr(error, "position", 0)) + 1
    problem = str(error).partition("\n")[0]
    return InputError(f"this is not valid YAML: {problem}; remove it", Place(path, line))


def read_text(path: Path, limit: int) -> str:
    """Returns the text of a YAML file. Raises InputError if it is unreadable or over `limit` bytes."""
    try:
        if path.exists() and not path.is_file():
            raise InputError("this is not a file; name a YAML file", Place(path))
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"can't read it ({error.strerror}); check the path", Place(path)) from None
    if len(raw) > limit:
        raise InputError(f"the file is over the limit of {limit // MIB} MiB; split it", Place(path))
    reader = Reader(None)
    try:
        reader.stream = raw
    except ReaderError as error:
        if error.encoding == "unicode":  # The bytes were decoded, but hold a control character.
            raise _invalid(error, raw.decode(str(reader.encoding)), path) from None
        place = Place(path, raw.count(b"\n", 0, error.position) + 1)
        raise InputError("this is not UTF-8 text; save the file as UTF-8", place) from None
    return str(reader.prefix(len(raw))).removeprefix("\ufeff").removesuffix("\0")


class _Anchor(NamedTuple):
    value: Any
    size: int
    height: int


class Builder:
    """Builds values from YAML parser events, and refuses a document that is too deep or expands too far."""

    def __init__(self, path: Path, stream: Iterator[Any]) -> None:
        self._path = path
        self._stream = stream
        self._anchors: dict[str, _Anchor] = {}
        self._size = 0
        self._aliased = 0
        self._deepest = 0

    def documents(self) -> Iterator[Map]:
        for event in self._stream:
            if isinstance(event, events.DocumentStartEvent):
                self._anchors.clear()
                first = next(self._stream)
                document = self._value(first, 0)
                if isinstance(document, Map):
                    yield document
                elif document is not None:
                    raise self._error(first, "a document must be a mapping of 'key: value' lines")

    def _place(self, event: Any) -> Place:
        return Place(self._path, event.start_mark.line + 1)

    def _error(self, event: Any, problem: str) -> InputError:
        return InputError(problem, self._place(event))

    def _check_depth(self, depth: int, event: Any) -> None:
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._error(event, f"nesting is over the limit of {MAX_DEPTH} levels; flatten it")

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, events.AliasEvent):
            return self._alias(event, depth)
        self._check_tag(event)
        size, deepest, self._deepest = self._size, self._deepest, 0
        self._check_depth(depth, event)
        self._size += 1
        value: Any
        if isinstance(event, events.MappingStartEvent):
            value = self._mapping(event, depth + 1)
        elif isinstance(event, events.SequenceStartEvent):
            value = Seq(self._place(event))
            while not isinstance(item := next(self._stream), events.SequenceEndEvent):
                value.put(self._value(item, depth + 1), self._place(item))
        else:
            self._size += len(event.value) // _CHARACTERS_PER_VALUE
            value = self._scalar(event)
        if event.anchor:
            self._anchors[event.anchor] = _Anchor(value, self._size - size, self._deepest - depth)
        self._deepest = max(deepest, self._deepest)
        return value

    def _check_tag(self, event: Any) -> None:
        if event.tag and not _STANDARD_TAG.fullmatch(str(event.tag)):
            raise self._error(event, f"the tag {event.tag} is not supported; remove it")

    def _scalar(self, event: Any) -> Any:
        """Converts a scalar by the YAML 1.2 core schema, under which dates and `no` stay text."""
        text = text_of(event)
        tag = str(event.tag or "")
        if tag.endswith(("str", "!")) or (event.style and not tag):
            return text
        if text in _CONSTANTS:
            return _CONSTANTS[text]
        if _INTEGER.fullmatch(text):
            return int(text)
        if _RADIX.fullmatch(text):
            return int(text, 0)
        return float(text) if _FLOAT.fullmatch(text) and math.isfinite(float(text)) else text

    def _alias(self, event: Any, depth: int) -> Any:
        anchor = self._anchors.get(event.anchor)
        if anchor is None:
            name = event.anchor
            raise self._error(
                event, f"*{name} names no finished anchor; define &{name} above it, or quote it"
            )
        self._check_depth(depth + anchor.height, event)
        self._size += anchor.size
        self._aliased += anchor.size
        if self._aliased > MAX_ALIASED_VALUES:
            limit = f"{MAX_ALIASED_VALUES:,} values"
            raise self._error(event, f"aliases expand past the limit of {limit}; use fewer, or `count`")
        return anchor.value

    def _parents(self, merged: Any, event: Any) -> list[Map]:
        """Returns the mappings that the value of a `<<` key names."""
        parents = merged if isinstance(merged, list) else [merged]
        if not all(isinstance(parent, Map) for parent in parents):
            raise self._error(event, "'<<' merges mappings only; give it one")
        return parents

    def _mapping(self, start: Any, depth: int) -> Map:
        mapping = Map(self._place(start))
        inherited: list[Map] = []
        while not isinstance(event := next(self._stream), events.MappingEndEvent):
            place = self._place(event)
            if not isinstance(event, events.ScalarEvent):
                raise InputError('a key must be text; quote it, as in "${variable}"', place)
            key, value = text_of(event), self._value(next(self._stream), depth)
            if key == "<<" and not event.style:
                inherited += self._parents(value, start)
            elif key in mapping:
                first = mapping.places[key] or place
                raise self._error(
                    event, f"duplicate key {key!r}, first on line {first.line}; keep one of them"
                )
            else:
                mapping.put(key, value, place)
        for parent in inherited:
            for key in [key for key in parent if key not in mapping]:
                mapping.put(key, parent[key], place_of(parent, key))
        return mapping


def text_of(event: Any) -> str:
    """Returns a scalar's text, and joins the surrogate pairs that the parser leaves apart in JSON."""
    text = str(event.value)
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
