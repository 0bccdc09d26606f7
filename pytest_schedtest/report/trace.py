"""From a scenario's record to its timeline."""

import time
from collections.abc import Iterator

from pytest_schedtest.files.errors import printable
from pytest_schedtest.harness.evidence import describe_call, short_name
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.wording import shorten, some
from pytest_schedtest.kube.objects import Key, Obj, dig, is_terminating, key_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import PODS
from pytest_schedtest.proxy.delivery import Change, first_deliveries
from pytest_schedtest.proxy.transport.calls import Call, refusal_of
from pytest_schedtest.report.timeline import OTHERS, STEPS, Event, Timeline

MOST_EVENTS = 600

_LONGEST_TEXT = 400
_BOOKKEEPING = ("resourceVersion", "generation", "managedFields")


def trace(run: Run, failed_at: float | None, *, most: int = MOST_EVENTS) -> Timeline:
    """A long one keeps its start, and what led to the failure or the end."""
    began, ended, redactor = run.record.began, time.monotonic(), run.site.proxy.redactor
    events = sorted([*_steps(run, failed_at or ended), *_calls(run), *_changes(run)], key=lambda e: e.at)
    kept = events
    if len(events) > most:
        crux = sum(event.at <= (failed_at or ended) for event in events)
        end = max(min(crux + most // 10, len(events)), most)
        kept = events[: most // 4] + events[end - (most - most // 4) : end]

    def since(moment: float | None) -> float | None:
        return None if moment is None else round(max(moment - began, 0), 4)

    def shown(event: Event) -> Event:
        text = shorten(printable(redactor.text(event.text)), _LONGEST_TEXT)
        lane = printable(redactor.text(event.lane))
        return event.model_copy(
            update={"at": since(event.at), "until": since(event.until), "text": text, "lane": lane}
        )

    return Timeline(
        events=list(map(shown, kept)),
        failed_at=since(failed_at),
        seconds=round(ended - began, 4),
        dropped=len(events) - len(kept),
    )


def _steps(run: Run, ended: float) -> Iterator[Event]:
    steps = run.record.steps
    for step, until in zip(steps, [*(step.began for step in steps[1:]), ended], strict=False):
        text = f"{step.number}  {step.text}"
        yield Event(kind="step", lane=STEPS, at=step.began, until=max(until, step.began), text=text)


def _calls(run: Run) -> Iterator[Event]:
    for call in run.history.calls:
        refused = (call.status or 500) >= 400
        if call.fault or not call.is_event_or_lease or call.status in (401, 403):
            yield Event(
                kind="fault" if call.fault else "request",
                lane=_lane(run, call, call.key),
                at=call.began,
                until=call.ended,
                text=describe_call(run, call),
                refused=refused,
            )
    for fault in run.history.faults:
        text = f"{fault.action} the watch of {fault.pattern.resource}"
        until = fault.released_at if fault.action == "pause" else None
        for moment in fault.fired if fault.on_watch else ():
            yield Event(kind="fault", lane=OTHERS, at=moment, until=until, text=text)


def _changes(run: Run) -> Iterator[Event]:
    record = run.record
    told: dict[int, tuple[str, str]] = {}
    deliveries = list(first_deliveries(record.changes, run.history.deliveries))
    made_by = list(record.changed_at)
    for index, delivery in deliveries:  # A component may hear of a change before the harness does.
        made_by[index] = min(made_by[index], delivery.at)
    for index, (change, moment) in enumerate(zip(record.changes, made_by, strict=True)):
        obj = change.new or change.old or {}
        if not run.is_foreign(obj["metadata"].get("namespace") or obj["metadata"]["name"]):
            kind = str(obj.get("kind") or change.resource_id[1]).lower()
            text = f"{kind} {short_name(run, key_of(obj))} {_describe(change)}"
            told[index] = lane, _ = _lane(run, change, key_of(obj)), text
            yield Event(kind="change", lane=lane, at=moment, text=text)
    for index, delivery in deliveries:
        if index in told:
            lane, text = told[index]
            how = "listed" if delivery.subscription.call.verb == "list" else "was sent"
            yield Event(
                kind="delivery",
                lane=lane,
                at=delivery.at,
                text=f"{delivery.subscription.call.by} {how}: {text}",
            )


def _lane(run: Run, event: Call | Change, key: Key) -> str:
    return f"pod {short_name(run, key)}" if event.resource_id == PODS.id and key[1] else OTHERS


def _describe(change: Change) -> str:
    old, new = change.old, change.new
    if old is None or new is None:
        return "created" if new else "deleted"
    if is_terminating(new) and not is_terminating(old):
        return "terminating"
    if change.resource_id == PODS.id:
        if node_of(new) != node_of(old):
            return f"bound to {node_of(new)}"
        if refusal_of(new) and not refusal_of(old):
            return "marked PodScheduled=False"
        if (phase := dig(new, "status", "phase")) != dig(old, "status", "phase"):
            return str(phase).lower()
    return f"changed: {some(_differences(old, new)) or 'nothing'}"


def _differences(old: Obj, new: Obj) -> Iterator[str]:
    """Names alone, and no values."""
    for part in sorted({*old, *new} - {"apiVersion", "kind"}):
        before, after = old.get(part) or {}, new.get(part) or {}
        if isinstance(before, dict) and isinstance(after, dict):
            keys = sorted({*before, *after}.difference(_BOOKKEEPING))
            yield from (f"{part}.{key}" for key in keys if before.get(key) != after.get(key))
        elif before != after:
            yield part
