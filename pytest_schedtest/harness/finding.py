"""A failure, written out for the person who has to fix it."""

from dataclasses import dataclass, field

from pytest_schedtest.harness.errors import Failure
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
    def headline(self) -> str:
        place = self.step.place if self.step else None
        return self.failures[0].headline + (f" ({place.path.name}:{place.line})" if place else "")

    def render(self) -> str:
        rows = []
        if self.step:
            rows += [(f"step {self.step.number}", self.step.text), ("at", str(self.step.place or ""))]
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
