"""What happened in one test, in lanes."""

from typing import Literal

from pydantic import Field

from pytest_schedtest.report.model import JsonModel

STEPS = "steps"
"""The lane of the scenario's steps."""
OTHERS = "other objects"
"""The lane of all that is not about one pod. Each pod's is `pod NAME`."""


class Event(JsonModel):
    """Times are seconds from the test's start.

    A `request` is a component's, a `fault` is a request or watch that a fault acted on, a `change` is one
    that the cluster made, and a `delivery` is that change reaching a component.
    """

    kind: Literal["step", "request", "fault", "change", "delivery"]
    lane: str
    at: float
    until: float | None = None
    text: str
    refused: bool = False
    """A request that got an error, or no answer."""


class Timeline(JsonModel):
    """Its events are in order."""

    events: list[Event] = Field(default_factory=list)
    failed_at: float | None = None
    """What follows it is the restart that looks for the cause."""
    seconds: float = 0
    dropped: int = 0
    """How many events were left out, from the middle."""
