"""Reports mistakes in what a user wrote."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pytest_schedtest.kube.process_state import working_folder


@dataclass(frozen=True, slots=True)
class Place:
    """Names a line of a file. Line 0 stands for the whole file."""

    path: Path
    line: int = 0

    def __deepcopy__(self, _: object) -> "Place":
        return self

    def __str__(self) -> str:
        here = working_folder()
        path = self.path.relative_to(here) if self.path.is_relative_to(here) else self.path
        return f"{path}:{self.line}" if self.line else str(path)


class InputError(Exception):
    """A scenario, a target or an option is invalid. The message says how to fix the mistake."""

    def __init__(self, problem: str, place: Place | None = None) -> None:
        super().__init__(problem)
        self.problem = problem
        self.place = place

    def __str__(self) -> str:
        return printable(f"{self.place}: {self.problem}" if self.place else self.problem)


def printable(text: str) -> str:
    """Escapes control characters, so that names and log lines can't send commands to a terminal."""
    return "".join(char if char.isprintable() or char in "\n\t" else ascii(char)[1:-1] for char in text)


def suggest(word: object, choices: Iterable[str]) -> str:
    """Returns advice for an unknown word: the most similar choice, or else a list of the choices."""
    known = sorted(set(choices))
    folded = {choice.lower(): choice for choice in known}
    if close := difflib.get_close_matches(str(word)[:100].lower(), folded, n=1, cutoff=0.5):
        return f"did you mean {folded[close[0]]!r}?"
    if not known:
        return "there are none to choose from"
    return f"choose from {', '.join(known[:30])}{', ...' if len(known) > 30 else ''}"
