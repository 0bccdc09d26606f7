"""Distinguishes schedtest's variables in a manifest from the `${...}` of shells and other programs."""

import difflib
import re
from collections.abc import Collection
from typing import Any

from pytest_schedtest.files.variables import Keys, map_scalars

_OPENING = re.compile(r"\$\$\{|\$\{(?:([^{}]*)\})?")
_VARIABLE = re.compile(r"\s*([A-Za-z_][-\w]*)(\.[-\w./]*|\s*[+-]\s*[\w.]*)?\s*")
_SCRIPT_FIELDS = frozenset({"command", "args", "env", "data", "stringData"})
_IDENTITY = (("metadata", "name"), ("metadata", "namespace"), ("metadata", "labels"))
_SIMILAR = 0.75


def escape_foreign(manifest: Any, known: Collection[str], *, in_file: bool) -> Any:
    """Returns a copy of a manifest in which each `${` that is not a schedtest variable is escaped as `$${`.

    `known` are the defined variables. A likely misspelling of a known name is not escaped, so that it is
    reported. With `in_file`, the manifest has its own file, perhaps not written for schedtest, and any other
    name is escaped. A manifest inside a scenario is escaped only in fields that can hold scripts.
    """

    def escape(value: Any, keys: Keys, _: object) -> Any:
        def replace(found: re.Match[str]) -> str:
            is_kept = found[0] == "$${" or _is_ours(found[1] or "", value, known, in_file=in_file)
            return found[0] if is_kept else f"${found[0]}"

        if isinstance(value, str) and "${" in value and _may_be_foreign(keys, in_file=in_file):
            return _OPENING.sub(replace, value)
        return value

    return map_scalars(manifest, escape)


def _may_be_foreign(keys: Keys, *, in_file: bool) -> bool:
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
    """Returns whether the text has a shell statement like `name=`, `for name in` or `read name`."""
    word = re.escape(name)
    assignment = rf"(^|[;&|(]|\b(local|export|readonly|do|then|else) )\s*{word}=(?![\"']?\$\{{{word}\}})"
    return bool(re.search(rf"{assignment}|\b(for|read)( +[-\w]+)*? +{word}(\s|;|$)", text, re.MULTILINE))


def _is_misspelt(name: str, known: Collection[str]) -> bool:
    """Returns whether a name is close to a known variable. Case matters: ${NAMESPACE} is no mistake."""
    return any(
        sorted(name) == sorted(other)
        or (abs(len(name) - len(other)) <= 2 and difflib.SequenceMatcher(a=name, b=other).ratio() >= _SIMILAR)
        for other in known
    )
