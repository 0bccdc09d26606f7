"""The model of a test's timeline, which report.html draws with one lane for each pod."""

from typing import Literal

from pydantic import Field

from pytest_schedtest.report.model import JsonModel

STEPS = "steps"
"""The lane of the scenario's steps."""
OTHERS = "other objects"
"""The lane of the events that are not about one pod. A pod's own lane is named `pod NAME`."""


class Event(JsonModel):
    """One entry of a test's timeline. `at` and `until` are seconds from the test's start.

    A `request` is a component's, a `fault` is a request or watch that a fault acted on, a `change` is one
    that the cluster made, and a `delivery` is that change reaching a component.
    """

    kind: Literal["step", "request", "fault", "change", "delivery"]
    lane: str
    at: float
    until: float | None = None
    text: str
    refused: bool = False
    """True for a request that got an error or no answer."""


class Timeline(JsonModel):
    """Holds the events of one test in the order of their times."""

    events: list[Event] = Field(default_factory=list)
    failed_at: float | None = None
    """Events after this time come from the restart that looks for the failure's cause."""
    seconds: float = 0
    dropped: int = 0
    """The number of events that were left out from the middle."""
