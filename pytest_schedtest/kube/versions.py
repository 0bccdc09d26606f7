"""Kubernetes release numbers, and ranges of them."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

Version = tuple[int, ...]

_NUMBER = r"v?([0-9]{1,4}\.[0-9]{1,4}(?:\.[0-9]{1,4})?)"
_CLAUSE = re.compile(rf"\s*(>=|<=|==|!=|>|<|=|)\s*{_NUMBER}(?:\.[x*])?(?=[\s,]|$)\s*,?")
_COMPARISONS: dict[str, Callable[[Version, Version], bool]] = {
    **dict.fromkeys(["", "=", "=="], operator.eq),
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}


def parse_version(text: str) -> Version:
    """Returns the numbers of `1.32`, `1.32.2` or `v1.32.2-vendor`."""
    found = re.fullmatch(rf"{_NUMBER}(?:[-+].*)?", text)
    if not found:
        raise ValueError(f"{text!r} is not a Kubernetes release; write it like 1.32 or 1.32.2")
    return tuple(map(int, found[1].split(".")))


def is_release(version: Version, wanted: Version) -> bool:
    """Returns whether `version` matches `wanted`. A minor release such as 1.32 matches all its patches."""
    return version[: len(wanted)] == wanted


def format_version(version: Version) -> str:
    return ".".join(map(str, version))


@dataclass(frozen=True)
class VersionRange:
    """A range of releases, like `>=1.32, <1.34 || 1.29`. A minor release matches all its patches."""

    text: str
    alternatives: tuple[tuple[tuple[str, Version], ...], ...]

    @classmethod
    def parse(cls, text: str) -> "VersionRange":
        alternatives = []
        for part in text.split("||"):
            if not part.strip() or _CLAUSE.sub("", part).strip():
                raise ValueError(f"{text!r} is not a version range; write it like '>=1.32, <1.34 || 1.29'")
            clauses = tuple((sign, parse_version(number)) for sign, number in _CLAUSE.findall(part))
            if sum(_COMPARISONS[sign] is operator.eq for sign, _ in clauses) > 1:
                raise ValueError(f"no release is in {text!r}; put '||' between alternatives")
            alternatives.append(clauses)
        return cls(text, tuple(alternatives))

    def has_release_from(self, oldest: Version) -> bool:
        """Returns whether the range includes any Kubernetes 1.x release from the minor `oldest` onwards."""
        bounds = [bound for clauses in self.alternatives for _, bound in clauses]
        minors = {oldest[1], *(bound[1] + step for bound in bounds for step in (0, 1))}
        patches = {0, *(bound[2] + step for bound in bounds if len(bound) > 2 for step in (0, 1))}
        return any((1, minor, patch) in self for minor in minors if minor >= oldest[1] for patch in patches)

    def __contains__(self, version: Version) -> bool:
        return any(
            all(_COMPARISONS[sign](version[: len(bound)], bound) for sign, bound in clauses)
            for clauses in self.alternatives
        )
