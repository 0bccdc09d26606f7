"""The requests and log lines that go with a finding."""

from collections.abc import Collection

from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.wording import shorten
from pytest_schedtest.kube.objects import Key
from pytest_schedtest.proxy.transport.calls import Call

LOG_LINES = 20

_MOST_REQUESTS = 40
_MOST_STEPS = 30


def timeline(run: Run, about: Collection[Key]) -> list[str]:
    """The relevant requests in order, among the steps."""
    relevant = [call for call in run.history.calls if _is_relevant(run, call)]
    ranked = sorted(relevant, key=lambda call: (call.key in about or bool(call.fault), call.began))
    half = _MOST_REQUESTS // 2
    central = [call for call in ranked if call.key in about or call.fault]
    shown = central[:half] + central[-half:] if len(central) > _MOST_REQUESTS else ranked[-_MOST_REQUESTS:]
    rows = [(call.began, f"  {describe_call(run, call)}") for call in shown]
    rows += [
        (step.began, f"step {step.number}  {shorten(step.text, 120)}")
        for step in run.record.steps[-_MOST_STEPS:]
    ]
    lines = [f"{moment - run.record.began:7.3f}s  {text}" for moment, text in sorted(rows)]
    if len(shown) < len(relevant):
        lines.append(f"(and {len(relevant) - len(shown)} more requests)")
    return lines if relevant else [*lines, "(the components wrote nothing)"]


def short_name(run: Run, key: Key) -> str:
    """As the scenario would name it."""
    alias = next((alias for alias, real in run.aliases.items() if real == key[0]), key[0])
    return key[1] if key[0] in ("", run.namespace) else f"{alias}/{key[1]}"


def describe_call(run: Run, call: Call) -> str:
    name = short_name(run, call.key)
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


def log_tails(run: Run) -> dict[str, list[str]]:
    """By a heading that says whose log it is."""
    tails = {}
    for name, component in run.stage.components.items():
        own = component.tail(LOG_LINES, since=run.log_marks.get(name, 0))
        if component.spec.one_shot and not own:
            continue
        if own or not (earlier := component.tail(LOG_LINES)):
            tails[f"end of the log of {name}"] = own or ["(empty)"]
        else:
            tails[f"end of the log of {name} (all from before this scenario)"] = earlier
    for name, component in run.deployed.components.items():
        tails[f"end of the log of pod {name}"] = component.tail(LOG_LINES) or ["(empty)"]
    return tails


def _is_relevant(run: Run, call: Call) -> bool:
    return (
        (call.is_write and not call.is_event_or_lease)
        or bool(call.fault)
        or call.status in (401, 403)
        or any(pattern.matches(call) for pattern in run.patterns)
        or any(fault.aims_at_watch(call) for fault in run.history.faults)
    )
