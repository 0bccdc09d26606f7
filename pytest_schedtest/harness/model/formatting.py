"""Formats values briefly, for findings and messages."""

import re
from collections.abc import Iterable
from typing import Any

from pytest_schedtest.files.variables import as_text

_PLAIN = re.compile(r"[\w./][-\w./=]*")


def one_line(value: Any, limit: int = 200) -> str:
    """Returns a value on one line, as YAML's flow style writes it."""
    return shorten(_flow(value), limit)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def first_few(texts: Iterable[str], limit: int = 5, separator: str = ", ") -> str:
    """Joins the first few texts, and says how many more there are."""
    items = list(texts)
    more = [f"and {len(items) - limit} more"] if len(items) > limit else []
    return separator.join(items[:limit] + more)


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_flow(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str):
        return value if _PLAIN.fullmatch(value) else as_text([value])[1:-1]
    return as_text(value)
