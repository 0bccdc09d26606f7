"""What all steps have in common."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from pytest_schedtest.files.errors import Place
from pytest_schedtest.harness.mentions import Mention
from pytest_schedtest.harness.pacing import Pacer, Write
from pytest_schedtest.harness.references import Reference
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.scope import Scope


@dataclass
class Facts:
    """What can be known of a step without running it."""

    makes_pods: set[tuple[str, str]] = field(default_factory=set)
    """Each by its namespace as written, and its name."""
    held_pods: set[str] = field(default_factory=set)
    makes_anything: bool = False
    """It may lead to pods whose names can't be foreseen."""
    references: list[tuple[Reference, Place | None]] = field(default_factory=list)
    checks: bool = False
    """It checks what the component did."""
    mentions: list[Mention] = field(default_factory=list)
    matches: list[tuple[Reference, Any]] = field(default_factory=list)
    """Each `match` pattern, with the objects that it is about."""
    merges: list[tuple[Reference, Any]] = field(default_factory=list)
    """Each merge patch, with the objects that it changes."""
    components: list[tuple[str, Place | None]] = field(default_factory=list)
    """The names or roles of the components that it refers to."""
    replicas: list[str] = field(default_factory=list)
    calls: list[tuple[str, Place | None]] = field(default_factory=list)
    """The names of the target's steps that it performs."""
    params: list[tuple[str, Place | None]] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    saves: list[str] = field(default_factory=list)
    arms: list[str] = field(default_factory=list)
    releases: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    """The pods that it allows or rejects."""
    needs: list[str] = field(default_factory=list)
    """Features."""

    def add(self, other: "Facts") -> None:
        for name, value in vars(other).items():
            own = getattr(self, name)
            if isinstance(own, list):
                own.extend(value)
            else:
                own |= value
                setattr(self, name, own)


class Step(Protocol):
    """One action. Making one validates it, and raises InputError."""

    def __init__(self, body: Any, scope: Scope, place: Place | None) -> None: ...

    def facts(self) -> Facts: ...

    def write(self, run: Run) -> Write | None:
        """How it changes the cluster, if it does."""

    async def perform(self, run: Run, pacer: Pacer) -> Any: ...
