"""Keeps credentials and the data of Secrets out of what is printed or saved."""

import base64
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pytest_schedtest.kube.process_state import environment

HIDDEN = "[hidden]"

_SHORTEST = 4
"""Shorter values are not hidden, because they occur in too much ordinary text."""
_PREFIX_LENGTH = 12
"""A secret is recognised by this many of its first characters, because long texts may be truncated."""
_SHORTEST_CREDENTIAL = 8
_SECRET_FIELDS = ("data", "stringData", "value", "kubectl.kubernetes.io/last-applied-configuration")
_SENSITIVE_NAME = re.compile(
    r"TOKEN|SECRET(?!_?NAME)|PASSW|CREDENTIAL|(API|ACCESS|PRIVATE)_?KEY", re.IGNORECASE
)
_SENSITIVE_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----)(?:[\w+/=\s]|\\n)*",
        r"(\bBearer )[-\w.~+/=]{8,}",
        r"()\beyJ[-\w]{8,}\.[-\w.]*",
        r"""((?:token|client-key-data)\\?["']?(?:: ?|=)\\?["']?)[-\w.~+/=]{8,}""",
        r"""(password\\?["']? ?[:=] ?\\?["']?)(?!\[hidden])[^\s"'\\,{}]+""",
        r"(://[^/\s:@]{1,200}:)[^/\s@]{1,200}(?=@)",
    )
]


class Redactor:
    """Replaces known secrets, sensitive environment values and credential-like text with `[hidden]`."""

    def __init__(self) -> None:
        self._by_prefix: dict[str, set[str]] = {}
        self.add_environment(environment())

    def add(self, value: str) -> None:
        lines = [line.strip() for line in value.splitlines() if len(line) >= _PREFIX_LENGTH]
        for form in {value.strip(), json.dumps(value.strip())[1:-1], *lines}:
            if len(form) >= _SHORTEST:
                self._by_prefix.setdefault(form[:_PREFIX_LENGTH], set()).add(form)

    def add_environment(self, env: Mapping[str, str]) -> None:
        for name, value in env.items():
            is_path = value.startswith("/") and os.path.lexists(value)
            if _SENSITIVE_NAME.search(name) and len(value) >= _SHORTEST_CREDENTIAL and not is_path:
                self.add(value)

    def without_data(self, value: Any, *, in_secret: bool = False) -> Any:
        """Returns a copy of an object or a step with Secret data hidden. `text` then hides that data too."""
        if isinstance(value, list):
            return [self.without_data(item, in_secret=in_secret) for item in value]
        if not isinstance(value, dict):
            return value
        if isinstance(value.get("name"), str) and isinstance(value.get("value"), str):
            self.add_environment({value["name"]: value["value"]})
        in_secret |= value.get("kind") == "Secret"
        return {
            key: self._hide(member)
            if in_secret and key in _SECRET_FIELDS
            else self.without_data(member, in_secret=in_secret)
            for key, member in value.items()
        }

    def text(self, text: str) -> str:
        spans = sorted(span for prefix in [*self._by_prefix] for span in self._find(prefix, text))
        pieces, position = [], 0
        for start, end in spans:
            if start >= position:
                pieces += [text[position:start], HIDDEN]
            position = max(position, end)
        text = "".join([*pieces, text[position:]])
        for form in _SENSITIVE_PATTERNS:
            text = form.sub(rf"\1{HIDDEN}", text)
        return text

    def texts(self, value: Any) -> Any:
        """Returns a copy of a JSON value in which every string is redacted."""
        if isinstance(value, dict):
            return {key: self.texts(member) for key, member in value.items()}
        if isinstance(value, list):
            return [self.texts(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def _find(self, prefix: str, text: str) -> list[tuple[int, int]]:
        spans, start = [], text.find(prefix)
        while start >= 0:
            pairs = ([value, text[start : start + len(value)]] for value in self._by_prefix[prefix])
            spans.append((start, start + max(len(os.path.commonprefix(pair)) for pair in pairs)))  # noqa: RUF071
            start = text.find(prefix, spans[-1][1])
        return spans

    def _hide(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._hide(member) for key, member in value.items()}
        if value is None:
            return None
        text = str(value)
        if not text.startswith("${"):
            self.add(text)
            self.add(base64.b64encode(text.encode(errors="replace")).decode())
            with suppress(ValueError):
                self.add(base64.b64decode(text, validate=True).decode())
        return HIDDEN
