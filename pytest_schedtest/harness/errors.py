"""The ways in which a scenario can end early."""

import traceback
from collections.abc import Iterable
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_schedtest.files.errors import Place
from pytest_schedtest.kube.objects import Key

if TYPE_CHECKING:
    from pytest_schedtest.harness.conditions import Condition


class Failure(AssertionError):  # noqa: N818 - it is the component's failure, not an error
    """The component did not do what a step expects."""

    def __init__(
        self,
        headline: str,
        *,
        expected: str,
        happened: str,
        about: Iterable[Key] = (),
        awaited: Iterable[Key] = (),
    ) -> None:
        super().__init__(headline)
        self.headline = headline
        self.expected = expected
        self.happened = happened
        self.about = set(about)
        """The objects whose requests matter most."""
        self.awaited = sorted(awaited)
        """The pods whose bind never came."""
        self.conditions: list[Condition] = []
        """The conditions that were not met, if the step had any."""
        self.timed_out = False
        """They were awaited until a deadline."""


class OwnAssertion(Failure):
    """An `assert` or `pytest.fail` in a Python test, which belongs to no step."""

    def __init__(self, error: AssertionError) -> None:
        text = str(error).partition("\n")[0] or "an assertion failed"
        super().__init__(text, expected="", happened=text)
        places = [
            Place(Path(frame.f_code.co_filename), line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if not frame.f_locals.get("__tracebackhide__")
        ]
        self.place = places[-1] if places else None


class Violation(Failure):
    """A crash or a broken invariant: a failure whatever the scenario's level."""


class Hang(Violation):
    """A process that runs but has stopped working. Neither a level nor a known issue excuses it."""

    def __init__(self, who: str, *, expected: str, happened: str, last_answer: str) -> None:
        super().__init__(
            f"{who} hung; it last answered in {last_answer}", expected=expected, happened=happened
        )
        self.who = who


class UnsupportedError(Exception):
    """The target or the cluster lacks something that the scenario needs."""


class NameKind(Enum):
    """The things that a target defines, and that a scenario refers to by name."""

    COMPONENT = "component"
    STEP = "step"
    PARAM = "param"


class MissingNameError(UnsupportedError):
    """The target does not define a name that a step uses. Another target may, or it may be misspelt."""

    def __init__(self, problem: str, kind: NameKind, name: str) -> None:
        super().__init__(problem)
        self.kind = kind
        self.name = name


class InapplicableError(UnsupportedError):
    """The scenario asks nothing of such a target or release, so a report has no gap without it."""


class HarnessError(Exception):
    """The scenario could not be judged, and the component is not to blame."""


class NotStartedError(HarnessError):
    """A cluster or a target can't be started. `repeat` is set once that has been reported."""

    def __init__(self, summary: str, detail: str = "", *, repeat: bool = False) -> None:
        super().__init__(f"{summary}\n{detail}".strip())
        self.summary = summary
        self.repeat = repeat
