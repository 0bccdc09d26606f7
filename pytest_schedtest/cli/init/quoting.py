"""Writes users' values as YAML, so that they are read back exactly as they were given."""

import re
from typing import Any

from pytest_schedtest.files.variables import as_text

_PLAIN = re.compile(r"(--|\$\{|/)?[A-Za-z][-\w./=${}]*", re.ASCII)
_KEYWORDS = frozenset({"true", "false", "null", "yes", "no", "on", "off", "y", "n"})  # Go reads YAML 1.1.


def literal(value: Any) -> Any:
    """Returns a copy in which every `${` is escaped, so that nothing is taken for a variable."""
    if isinstance(value, dict):
        return {literal(key): literal(member) for key, member in value.items()}
    if isinstance(value, list):
        return [literal(item) for item in value]
    return value.replace("${", "$${") if isinstance(value, str) else value


def scalar(value: Any) -> str:
    """Returns the value as one line of YAML. The result is not safe inside a flow collection."""
    if not isinstance(value, str):
        return as_text(value)
    if _PLAIN.fullmatch(value) and value.lower() not in _KEYWORDS:
        return value
    return '"' + "".join(map(_escaped, value)) + '"'


def block(value: Any) -> list[str]:
    """Returns the lines of a mapping or a list in block style."""
    if not value or not isinstance(value, dict | list):
        return [scalar(value)]
    lines = []
    if isinstance(value, list):
        for first, *rest in map(block, value):
            lines += [f"- {first}", *indented(rest)]
        return lines
    for key, member in value.items():
        if member and isinstance(member, dict | list):
            lines += [f"{scalar(key)}:", *indented(block(member))]
        else:
            lines.append(f"{scalar(key)}: {scalar(member)}")
    return lines


def indented(lines: list[str], levels: int = 1) -> list[str]:
    return ["  " * levels + line for line in lines]


def _escaped(char: str) -> str:
    if char in '"\\':
        return f"\\{char}"
    return char if char.isprintable() else f"\\U{ord(char):08x}"
