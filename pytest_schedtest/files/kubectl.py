"""Reads YAML and JSON as kubectl and Kubernetes' other programs do."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import YAMLError

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.files.located import Map, place_of
from pytest_schedtest.files.reader import Builder, parse_documents, text_of

_BOOLEANS = {
    **dict.fromkeys(["y", "Y", "yes", "Yes", "YES", "on", "On", "ON"], True),
    **dict.fromkeys(["n", "N", "no", "No", "NO", "off", "Off", "OFF"], False),
}
_OCTAL = re.compile(r"[-+]?0[0-7]{1,21}")
_INTEGER = re.compile(r"[-+]?([1-9][0-9]{0,18}|0[xX][0-9a-fA-F]{1,16}|0[oO][0-7]{1,21}|0[bB][01]{1,63})")
_INT64 = range(-(2**63), 2**63)
_JSON_OBJECT_START = re.compile(r"[ \t\r\n]*(?=\{)")

_TEXT_FIELDS = frozenset({"name", "namespace", "nodeName", "key", "values", "command", "args"})
_TEXT_MAPS = frozenset({"labels", "annotations", "matchLabels", "nodeSelector", "stringData"})
_TEXT_VALUES = (["env", "value"], ["tolerations", "value"], ["taints", "value"])


def parse_as_kubectl(text: str, path: Path) -> list[Map]:
    """Returns the documents in YAML text, or in a stream of JSON objects. `path` is the text's file."""
    text = _separate_json_objects(text).removesuffix("\n") + "\n"  # kubectl ends the last line too.
    try:
        return parse_documents(text, path, _KubectlBuilder)
    except InputError:
        # kubectl allows a tab after a value or a colon. Only the C parser does too, but that parser
        # refuses other things that kubectl allows, such as an unquoted URL inside brackets.
        with suppress(YAMLError, InputError, ValueError):
            return list(_KubectlBuilder(path, YAML(typ="safe").parse(text)).documents())
        raise


def _separate_json_objects(text: str) -> str:
    """Turns JSON objects that follow one another into YAML documents. Any other text is left as it is."""
    decoder, start = json.JSONDecoder(), 0
    pieces: list[str] = []
    while found := _JSON_OBJECT_START.match(text, start):
        opening = found.end()
        try:
            end = decoder.raw_decode(text, opening)[1]
        except (ValueError, RecursionError):
            break
        before = text[start:opening]
        if pieces:  # The marker shares the object's line, so that line numbers stay right.
            before = "\n" * max(before.count("\n"), 1) + "--- "
        pieces.append((before + text[opening:end]).replace("\t", " "))
        start = end
    return "".join(pieces) + text[start:]


def _by_yaml_1_1(text: str, core_value: Any) -> Any:
    """Returns the value of an unquoted scalar in YAML 1.1. `core_value` is its value in YAML 1.2."""
    digits = text if text.startswith("_") else text.replace("_", "")
    if _OCTAL.fullmatch(digits):
        return int(digits, 8)
    if _INTEGER.fullmatch(digits) and int(digits, 0) in _INT64:
        return int(digits, 0)
    if isinstance(core_value, float) and core_value.is_integer() and int(core_value) in _INT64:
        return int(core_value)
    return _BOOLEANS.get(text, core_value)


class _KubectlBuilder(Builder):
    """Builds values from YAML 1.1 as kubectl does: `0644` is octal, `yes` is true, and keys may repeat."""

    def __init__(self, path: Path, stream: Iterator[Any]) -> None:
        super().__init__(path, stream)
        self._keys: list[str] = []
        """The keys that lead to the value that is being read."""

    def _check_tag(self, event: Any) -> None:
        """Accepts every YAML tag, because kubectl ignores the tags that it does not know."""

    def _mapping(self, start: Any, depth: int) -> Map:
        mapping = Map(self._place(start))
        while not isinstance(event := next(self._stream), events.MappingEndEvent):
            self._keys.append(self._key(event, depth))
            value = self._value(next(self._stream), depth)
            key = self._keys.pop()
            if key != "<<" or getattr(event, "style", None):
                mapping.put(key, value, self._place(event))
                continue
            for parent in reversed(self._parents(value, event)):
                for name, member in parent.items():
                    mapping.put(name, member, place_of(parent, name))
        return mapping

    def _key(self, event: Any, depth: int) -> str:
        if isinstance(event, events.ScalarEvent | events.AliasEvent):
            key = self._value(event, depth)
            if isinstance(event, events.ScalarEvent):
                return text_of(event)
            if isinstance(key, str):
                return key
        raise self._error(event, 'a key must be text; quote it, as in "${variable}"')

    def _scalar(self, event: Any) -> Any:
        text, tag = text_of(event), str(event.tag or "")
        if tag == "tag:yaml.org,2002:binary":
            return base64.b64decode(text).decode(errors="replace")
        if tag and not tag.endswith((":int", ":float", ":bool", ":null")):
            return text
        value = super()._scalar(event)
        if (event.style and not tag) or self._takes_only_text():
            return value
        return _by_yaml_1_1(text, value)

    def _takes_only_text(self) -> bool:
        """Returns whether the current field must be a string, so that `yes` or `n` is not a boolean."""
        keys = [key for key in self._keys if key != "items"]
        return (
            not _TEXT_FIELDS.isdisjoint(keys[-1:])
            or not _TEXT_MAPS.isdisjoint(keys[-2:-1])
            or keys[-2:] in _TEXT_VALUES
            or keys[:-1] == ["data"]
        )
