"""Tells the `${...}` of shells and other programs in a manifest from schedtest's variables."""

import difflib
import re
from collections.abc import Collection
from typing import Any

from pytest_schedtest.files.located import Map, Seq, place_of

_OPENING = re.compile(r"\$\$\{|\$\{(?:([^{}]*)\})?")
_VARIABLE = re.compile(r"\s*([A-Za-z_][-\w]*)(\.[-\w./]*|\s*[+-]\s*[\w.]*)?\s*")
_SCRIPT_FIELDS = frozenset({"command", "args", "env", "data", "stringData"})
_IDENTITY = (("metadata", "name"), ("metadata", "namespace"), ("metadata", "labels"))
_SIMILAR = 0.75


def escape_foreign(manifest: Any, known: Collection[str], *, in_file: bool) -> Any:
    """A copy in which each `${` that is not meant for schedtest is written `$${`.

    `known` are the variables that have a value. A name that looks like a misspelling of one is not escaped,
    so that it is reported. A file may have been written without schedtest in mind, so any other name in it
    is foreign. A manifest inside a scenario has foreign names only where scripts are kept.
    """

    def copy(value: Any, keys: tuple[str, ...]) -> Any:
        if isinstance(value, dict):
            mapping = Map(place_of(value))
            for key, member in value.items():
                mapping.put(copy(key, keys), copy(member, (*keys, key)), place_of(value, key))
            return mapping
        if isinstance(value, list):
            items = Seq(place_of(value))
            for index, item in enumerate(value):
                items.put(copy(item, keys), place_of(value, index))
            return items
        if not isinstance(value, str) or "${" not in value or not _may_be_foreign(keys, in_file=in_file):
            return value
        return _OPENING.sub(lambda found: escape(found, value), value)

    def escape(found: re.Match[str], text: str) -> str:
        if found[0] == "$${" or _is_ours(found[1] or "", text, known, in_file=in_file):
            return found[0]
        return f"${found[0]}"

    return copy(manifest, ())


def _may_be_foreign(keys: tuple[str, ...], *, in_file: bool) -> bool:
    if in_file:
        return keys[:2] not in _IDENTITY and keys[-1:] != ("schedulerName",)
    return not _SCRIPT_FIELDS.isdisjoint(keys)


def _is_ours(name: str, text: str, known: Collection[str], *, in_file: bool) -> bool:
    if name.strip() in known or name.strip().partition(".")[0] in known:
        return True
    variable = _VARIABLE.fullmatch(name)
    if not variable:
        return False  # A form like ${VAR:-x} or ${#a[@]}.
    root = variable[1]
    if _is_set_by_script(root, text):
        return False
    if root == "i" or _is_misspelt(root, known) or _is_misspelt(re.split(r"-(?=\d)", root)[0], known):
        return True
    return not in_file and root[0].islower()


def _is_set_by_script(name: str, text: str) -> bool:
    """Whether the text has a shell statement like `name=`, `for name in` or `read name`."""
    word = re.escape(name)
    assignment = rf"(^|[;&|(]|\b(local|export|readonly|do|then|else) )\s*{word}=(?![\"']?\$\{{{word}\}})"
    return bool(re.search(rf"{assignment}|\b(for|read)( +[-\w]+)*? +{word}(\s|;|$)", text, re.MULTILINE))


def _is_misspelt(name: str, known: Collection[str]) -> bool:
    """Case counts, since a shell's ${NAMESPACE} is no mistake."""
    return any(
        sorted(name) == sorted(other)
        or (abs(len(name) - len(other)) <= 2 and difflib.SequenceMatcher(a=name, b=other).ratio() >= _SIMILAR)
        for other in known
    )
