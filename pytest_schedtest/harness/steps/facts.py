"""Facts about steps that are known without running them, for checking scenario files."""

from dataclasses import dataclass, field
from typing import Any

from pytest_schedtest.files.errors import Place
from pytest_schedtest.harness.model.conditions import Condition
from pytest_schedtest.harness.model.mentions import Mention, mentions_of
from pytest_schedtest.harness.model.references import Reference
from pytest_schedtest.harness.model.requests import RequestFilter


@dataclass
class StepFacts:
    """Lists what one or more steps create, name and need."""

    makes_pods: set[tuple[str, str]] = field(default_factory=set)
    """The namespace, as written, and the name of each pod that the steps create."""
    held_pods: set[str] = field(default_factory=set)
    makes_anything: bool = False
    """Whether the steps may lead to pods whose names are not known in advance."""
    references: list[tuple[Reference, Place | None]] = field(default_factory=list)
    checks: bool = False
    """Whether any step checks what a component did."""
    mentions: list[Mention] = field(default_factory=list)
    matches: list[tuple[Reference, Any]] = field(default_factory=list)
    """Each `match` pattern, with the objects that it is about."""
    merges: list[tuple[Reference, Any]] = field(default_factory=list)
    """Each merge patch, with the objects that it changes."""
    components: list[tuple[str, Place | None]] = field(default_factory=list)
    """The names or roles of the components that the steps refer to."""
    replicas: list[str] = field(default_factory=list)
    calls: list[tuple[str, Place | None]] = field(default_factory=list)
    """The names of the target's steps that `do` performs."""
    params: list[tuple[str, Place | None]] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    saves: list[str] = field(default_factory=list)
    """The variables that `as` sets."""
    arms: list[str] = field(default_factory=list)
    releases: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    """The pods that the steps allow or reject."""
    needs: list[str] = field(default_factory=list)
    """The features that the target must offer."""

    def add(self, other: "StepFacts") -> None:
        for name, value in vars(other).items():
            own = getattr(self, name)
            if isinstance(own, list):
                own.extend(value)
            else:
                own |= value
                setattr(self, name, own)


def facts_of(conditions: list[Condition]) -> StepFacts:
    facts = StepFacts(
        checks=True,
        references=[(c, c.place) for c in conditions if not c.may_not_exist],
        mentions=[mention for condition in conditions for mention in mentions_of(condition)],
        matches=[(c, c.match) for c in conditions if c.match is not None],
        components=[(c.requests.by, c.place) for c in conditions if isinstance(c.requests, RequestFilter)],
        saves=[condition.as_ for condition in conditions if condition.as_],
    )
    if any(condition.attempts for condition in conditions):
        facts.needs.append("metrics")
    if any(condition.requests or condition.is_ == "evicted" for condition in conditions):
        facts.needs.append("proxy")
    return facts
