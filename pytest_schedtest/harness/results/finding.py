"""Formats a finding: the text of a failure, with the step, the requests and the components' logs."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from pytest_schedtest.files.errors import Place
from pytest_schedtest.harness.components.installed_target import InstalledTarget
from pytest_schedtest.harness.model.errors import Failure, PythonAssertion
from pytest_schedtest.harness.model.formatting import shorten
from pytest_schedtest.harness.state.event_log import StepRecord
from pytest_schedtest.harness.state.namespaces import Namespaces
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.objects import Key
from pytest_schedtest.proxy.transport.calls import Call

MOST_FAILURES = 3
LOG_LINES = 20

_MOST_REQUESTS = 40
_MOST_STEPS = 30


@dataclass
class Finding:
    """The failures of a scenario, with their evidence. The first failure is the one that ended it."""

    failures: list[Failure]
    step: StepRecord | None
    timeline: list[str]
    logs: dict[str, list[str]]
    notes: dict[str, str]
    cause: str = ""
    """What other tests may have failed for too, such as the scheduler's own reason for refusing a pod."""

    @property
    def place(self) -> Place | None:
        first = self.failures[0]
        return first.place if isinstance(first, PythonAssertion) else self.step.place if self.step else None

    @property
    def headline(self) -> str:
        place = self.place
        return self.failures[0].headline + (f" ({place.path.name}:{place.line})" if place else "")

    def render(self) -> str:
        rows = [(f"step {self.step.number}", self.step.text)] if self.step else []
        rows.append(("at", str(self.place or "")))
        for index, failure in enumerate(self.failures[:MOST_FAILURES]):
            rows += [
                ("also expected" if index else "expected", failure.expected),
                ("happened", failure.happened),
            ]
        if not any(self.cause in " ".join(text.split()) for _, text in rows):
            rows.append(("reason", self.cause))
        rows += self.notes.items()
        width = max(len(label) for label, _ in rows) + 1
        lines = [self.headline, "", *(f"  {label + ':':<{width}} {text}" for label, text in rows if text)]
        return "\n".join([*lines, *as_sections({"requests, in order": self.timeline, **self.logs})])


def as_sections(sections: dict[str, list[str]]) -> Iterator[str]:
    for heading, body in sections.items():
        yield from ("", f"{heading}:", *(f"  {line}" for line in body))


def request_timeline(state: ScenarioState, about: Collection[Key]) -> list[str]:
    """Returns the steps and relevant requests as lines, in order. Requests for `about` are cut last."""
    relevant = [call for call in state.history.calls if _is_relevant(call, state)]
    ranked = sorted(relevant, key=lambda call: (call.key in about or bool(call.fault), call.began))
    half = _MOST_REQUESTS // 2
    central = [call for call in ranked if call.key in about or call.fault]
    shown = central[:half] + central[-half:] if len(central) > _MOST_REQUESTS else ranked[-_MOST_REQUESTS:]
    rows = [(call.began, f"  {describe_call(call, state.namespaces)}") for call in shown]
    rows += [
        (one.began, f"step {one.number}  {shorten(one.text, 120)}") for one in state.log.steps[-_MOST_STEPS:]
    ]
    lines = [f"{moment - state.log.began:7.3f}s  {text}" for moment, text in sorted(rows)]
    if len(shown) < len(relevant):
        lines.append(f"(and {len(relevant) - len(shown)} more requests)")
    return lines if relevant else [*lines, "(the components wrote nothing)"]


def describe_call(call: Call, namespaces: Namespaces) -> str:
    name = namespaces.short_name(call.key)
    path = "/".join(filter(None, [call.resource, call.subresource])) or call.path
    what = f"{call.verb} {path} {name}".rstrip()
    if call.is_bind:
        what = f"bind pod {name} to {call.node or '?'} (POST pods/binding)"
    elif call.is_eviction:
        what = f"evict pod {name} (POST pods/eviction)"
    notes = [call.fault] if call.fault else []
    if call.outcome is not None and call.outcome != call.status:
        notes.append(f"the API server answered {call.outcome}")
    answer = f"{call.status or 'no answer'}{' [' + '; '.join(notes) + ']' if notes else ''}"
    return f"{call.by}: {what} -> {answer}  {shorten(' '.join(call.remark.split()), 200)}".rstrip()


def log_tails(installed: InstalledTarget, state: ScenarioState) -> dict[str, list[str]]:
    """Returns the end of each process's log, under a heading that says whose log it is."""
    tails = {}
    for name, component in installed.components.items():
        own = state.log_tail(component, LOG_LINES)
        if component.spec.one_shot and not own:
            continue
        if own or not (earlier := component.tail(LOG_LINES)):
            tails[f"end of the log of {name}"] = own or ["(empty)"]
        else:
            tails[f"end of the log of {name} (all from before this scenario)"] = earlier
    for name, component in installed.pod_processes.items():
        tails[f"end of the log of pod {name}"] = component.tail(LOG_LINES) or ["(empty)"]
    return tails


def _is_relevant(call: Call, state: ScenarioState) -> bool:
    return (
        call.is_real_write
        or bool(call.fault)
        or call.status in (401, 403)
        or any(pattern.matches(call) for pattern in state.request_patterns)
        or any(fault.aims_at_watch(call) for fault in state.history.faults)
    )
