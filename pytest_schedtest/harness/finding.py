"""A failure, written out for the person who has to fix it."""

from dataclasses import dataclass, field

from pytest_schedtest.files.errors import Place
from pytest_schedtest.harness.errors import Failure, OwnAssertion
from pytest_schedtest.harness.record import StepMark


@dataclass
class Finding:
    """The first failure is the one that ended the scenario."""

    failures: list[Failure]
    step: StepMark | None
    timeline: list[str]
    logs: dict[str, list[str]]
    notes: dict[str, str] = field(default_factory=dict)

    @property
    def place(self) -> Place | None:
        first = self.failures[0]
        return first.place if isinstance(first, OwnAssertion) else self.step.place if self.step else None

    @property
    def headline(self) -> str:
        place = self.place
        return self.failures[0].headline + (f" ({place.path.name}:{place.line})" if place else "")

    def render(self) -> str:
        rows = [(f"step {self.step.number}", self.step.text)] if self.step else []
        rows.append(("at", str(self.place or "")))
        for index, failure in enumerate(self.failures):
            rows += [
                ("also expected" if index else "expected", failure.expected),
                ("happened", failure.happened),
            ]
        rows += self.notes.items()
        width = max(len(label) for label, _ in rows) + 1
        lines = [self.headline, "", *(f"  {label + ':':<{width}} {text}" for label, text in rows if text)]
        for heading, body in {"requests, in order": self.timeline, **self.logs}.items():
            lines += ["", f"{heading}:", *(f"  {line}" for line in body)]
        return "\n".join(lines)
