"""Builds a scenario's timeline from its snapshot."""

from collections.abc import Iterator

from pytest_schedtest.files.errors import printable
from pytest_schedtest.harness.model.formatting import first_few, shorten
from pytest_schedtest.harness.results.finding import describe_call
from pytest_schedtest.harness.results.snapshot import ScenarioSnapshot
from pytest_schedtest.kube.objects import Key, Obj, dig, is_terminating, key_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import PODS
from pytest_schedtest.proxy.delivery import Change
from pytest_schedtest.proxy.transport.calls import Call, refusal_of
from pytest_schedtest.report.timeline import OTHERS, STEPS, Event, Timeline

MOST_EVENTS = 600

_LONGEST_TEXT = 400
_BOOKKEEPING = ("resourceVersion", "generation", "managedFields")


def build_timeline(
    snapshot: ScenarioSnapshot, failed_at: float | None, *, most: int = MOST_EVENTS
) -> Timeline:
    """Returns a scenario's steps, requests and changes in time order, cut to at most `most` events."""
    # A timeline that is too long keeps its start, and the events that led to the failure or to the end.
    began, ended, redactor = snapshot.began, snapshot.ended, snapshot.redactor
    events = sorted(
        [*_steps(snapshot, failed_at or ended), *_calls(snapshot), *_changes(snapshot)], key=lambda e: e.at
    )
    kept = events
    if len(events) > most:
        before_failure = sum(event.at <= (failed_at or ended) for event in events)
        end = max(min(before_failure + most // 10, len(events)), most)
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


def _steps(snapshot: ScenarioSnapshot, ended: float) -> Iterator[Event]:
    steps = snapshot.steps
    for step, until in zip(steps, [*(step.began for step in steps[1:]), ended], strict=False):
        text = f"{step.number}  {step.text}"
        yield Event(kind="step", lane=STEPS, at=step.began, until=max(until, step.began), text=text)


def _calls(snapshot: ScenarioSnapshot) -> Iterator[Event]:
    for call in snapshot.calls:
        refused = (call.status or 500) >= 400
        if call.fault or not call.is_event_or_lease or call.status in (401, 403):
            yield Event(
                kind="fault" if call.fault else "request",
                lane=_lane(snapshot, call, call.key),
                at=call.began,
                until=call.ended,
                text=describe_call(call, snapshot.namespaces),
                refused=refused,
            )
    for action, resource, at, until in snapshot.watch_faults:
        yield Event(kind="fault", lane=OTHERS, at=at, until=until, text=f"{action} the watch of {resource}")


def _changes(snapshot: ScenarioSnapshot) -> Iterator[Event]:
    described: dict[int, tuple[str, str]] = {}
    deliveries, made_at = snapshot.deliveries, list(snapshot.changed_at)
    for index, delivery in deliveries:  # A component may hear of a change before the harness does.
        made_at[index] = min(made_at[index], delivery.at)
    for index, (change, moment) in enumerate(zip(snapshot.changes, made_at, strict=True)):
        obj = change.obj
        if not snapshot.namespaces.is_foreign(obj["metadata"].get("namespace") or obj["metadata"]["name"]):
            kind = str(obj.get("kind") or change.resource_id[1]).lower()
            text = f"{kind} {snapshot.namespaces.short_name(key_of(obj))} {_describe(change)}"
            described[index] = lane, _ = _lane(snapshot, change, key_of(obj)), text
            yield Event(kind="change", lane=lane, at=moment, text=text)
    for index, delivery in deliveries:
        if index in described:
            lane, text = described[index]
            how = "listed" if delivery.subscription.call.verb == "list" else "was sent"
            yield Event(
                kind="delivery",
                lane=lane,
                at=delivery.at,
                text=f"{delivery.subscription.call.by} {how}: {text}",
            )


def _lane(snapshot: ScenarioSnapshot, event: Call | Change, key: Key) -> str:
    return f"pod {snapshot.namespaces.short_name(key)}" if event.resource_id == PODS.id and key[1] else OTHERS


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
    return f"changed: {first_few(_differences(old, new)) or 'nothing'}"


def _differences(old: Obj, new: Obj) -> Iterator[str]:
    """Yields the names of the fields that differ, without their values."""
    for part in sorted({*old, *new} - {"apiVersion", "kind"}):
        before, after = old.get(part) or {}, new.get(part) or {}
        if isinstance(before, dict) and isinstance(after, dict):
            keys = sorted({*before, *after}.difference(_BOOKKEEPING))
            yield from (f"{part}.{key}" for key in keys if before.get(key) != after.get(key))
        elif before != after:
            yield part
