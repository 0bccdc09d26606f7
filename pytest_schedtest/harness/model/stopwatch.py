"""Measures how much of a test's time goes to each of its phases."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

Phase = Literal["start_up", "steps", "catching_up", "back_off", "settle", "clean_up"]

_WHOLE: tuple[Phase, ...] = ("start_up", "clean_up")


class Stopwatch:
    """Charges every moment to exactly one phase. Outside any `phase` block, that is `steps`."""

    def __init__(self) -> None:
        self._seconds: defaultdict[Phase, float] = defaultdict(float)
        self._current: Phase = "steps"
        self._since = time.monotonic()

    @contextmanager
    def phase(self, phase: Phase) -> Iterator[None]:
        """Charges the block to a phase. The waits within a start-up or a clean-up count as part of it."""
        outer = self._current
        self._switch(outer if outer in _WHOLE else phase)
        try:
            yield
        finally:
            self._switch(outer)

    def lap(self) -> dict[Phase, float]:
        """Returns the seconds of each phase since the last call."""
        self._switch(self._current)
        seconds = {phase: round(spent, 3) for phase, spent in self._seconds.items()}
        self._seconds.clear()
        return seconds

    def _switch(self, phase: Phase) -> None:
        now = time.monotonic()
        self._seconds[self._current] += now - self._since
        self._current, self._since = phase, now
