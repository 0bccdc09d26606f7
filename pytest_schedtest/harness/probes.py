"""Conditions as they are checked: kept current, one event at a time."""

from typing import Protocol

from pytest_schedtest.harness.conditions import Condition, Range
from pytest_schedtest.harness.fields import require_known_fields
from pytest_schedtest.harness.matching import mismatch
from pytest_schedtest.harness.mentions import mentions_of
from pytest_schedtest.harness.record import Event
from pytest_schedtest.harness.references import Selection
from pytest_schedtest.harness.requests import RequestFilter
from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.states import departure_from, describe_pod
from pytest_schedtest.harness.wording import some
from pytest_schedtest.kube.objects import Key, Obj, key_of
from pytest_schedtest.kube.pods import gates_of, node_of
from pytest_schedtest.kube.resources import NAMESPACES, PODS
from pytest_schedtest.proxy.transport.calls import Call

_AT_LEAST_ONE = Range(min=1)
_ABOUT_THE_DEPARTED = ("gone", "removed", "evicted")


class Probe(Protocol):
    """One condition."""

    condition: Condition

    def update(self, event: Event) -> None: ...

    def holds(self) -> bool: ...

    def is_over(self) -> bool:
        """Whether it is past its upper bound."""

    def is_lost(self) -> bool:
        """Whether it is false for good."""

    def explain(self) -> str:
        """What is the case instead."""

    def about(self) -> list[Key]: ...

    def awaited(self) -> list[Key]:
        """The pods that it wants bound, for which no bind is under way."""

    def found(self) -> list[Obj]:
        """The objects that satisfy it."""


class ObjectProbe:
    """Without a count, every selected object must satisfy the condition, and there must be one."""

    def __init__(
        self, run: Run, condition: Condition, selection: Selection, *, since: float, vacuous: bool
    ) -> None:
        self.condition = condition
        self._run = run
        self._selection = selection
        self._since = since
        self._vacuous = vacuous or condition.is_ in ("gone", "removed")
        self._live = run.site.mirror.objects(selection.resource)
        self._departed = run.record.departed[selection.resource.id]
        self._good: dict[Key, Obj] = {}
        self._bad: dict[Key, str] = {}
        self._judge_all()

    def update(self, event: Event) -> None:
        if event.resource_id == self._selection.resource.id:
            self._judge(event.key if isinstance(event, Call) else key_of(event.new or event.old or {}))
        elif self.condition.is_ == "held" and not isinstance(event, Call):
            self._judge_all()

    def holds(self) -> bool:
        if self.condition.count:
            return len(self._good) in self.condition.count
        return not self._bad and bool(self._good or self._vacuous)

    def is_over(self) -> bool:
        count = self.condition.count
        if self.condition.is_ == "unbound" and not self.holds():
            return True
        return bool(count and count.exceeded_by(len(self._good)))

    def is_lost(self) -> bool:
        key, condition = self._selection.key, self.condition
        if condition.count or key not in self._bad or self._run.spec.controllers:
            return condition.is_ == "evicted" and self.is_over()
        node = node_of(self._live[key]) if key in self._live and self._selection.resource == PODS else ""
        if condition.is_ == "unbound":
            return bool(node or (key in self._live and self._run.record.binds(self._live[key], self._since)))
        elsewhere = condition.bound_to is not None and node not in condition.bound_to
        return bool(node) and (elsewhere or condition.is_ in ("unschedulable", "held"))

    def explain(self) -> str:
        kind = self.condition.kind or self.condition.kind_name.lower()
        if not self._good and not self._bad:
            named = self._selection.key
            return (
                f"{self.condition.subject()} does not exist"
                if named
                else f"there are no {self.condition.subject()}"
            )
        reasons = some((f"{kind} {key[1]} {why}" for key, why in sorted(self._bad.items())), separator="; ")
        if not self.condition.count:
            return reasons
        names = f" ({some(key[1] for key in sorted(self._good))})" if self._good else ""
        tally = (
            f"that is true of {len(self._good) or 'none'}{names} out of {len(self._good) + len(self._bad)}"
        )
        return (
            tally
            if self.condition.count.exceeded_by(len(self._good)) or not reasons
            else f"{tally}; {reasons}"
        )

    def about(self) -> list[Key]:
        return [self._selection.key] if self._selection.key else [*self._good, *self._bad]

    def awaited(self) -> list[Key]:
        wants_bind = self.condition.bound_to or self.condition.is_ in ("bound", "running")
        if not wants_bind or self.is_over():
            return []
        return [key for key in self._bad if key in self._live and not node_of(self._live[key])]

    def found(self) -> list[Obj]:
        return [obj for _, obj in sorted(self._good.items())]

    def _judge_all(self) -> None:
        for key in [self._selection.key] if self._selection.key else [*self._live, *self._departed]:
            self._judge(key)

    def _judge(self, key: Key) -> None:
        self._good.pop(key, None)
        self._bad.pop(key, None)
        obj, condition = self._live.get(key), self.condition
        gone = obj is None
        named_unbound = condition.is_ == "unbound" and self._selection.key and not condition.count
        if gone and (condition.is_ in _ABOUT_THE_DEPARTED or named_unbound):
            obj = self._departed.get(key)
        if obj is None or not self._selection.selects(obj):
            return
        why = departure_from(condition, self._run, obj, gone=gone, since=self._since)
        if not why and condition.match is not None and (why := mismatch(condition.match, obj)):
            why = f"does not match: {why}"
        if why:
            self._bad[key] = why
        else:
            self._good[key] = obj


class RequestProbe:
    """Counts over the whole scenario."""

    def __init__(
        self, run: Run, condition: Condition, requests: RequestFilter, pods: Selection | None
    ) -> None:
        self.condition = condition
        self._run = run
        self._requests = requests
        self._aim()
        self._pods = pods
        self._count = condition.count or _AT_LEAST_ONE
        self._calls: dict[Call, None] = {}
        for call in run.history.calls:
            self.update(call)

    def update(self, event: Event) -> None:
        if isinstance(event, Call):
            if self.pattern.matches(event) and self._is_selected(event):
                self._calls[event] = None
        elif event.resource_id == NAMESPACES.id:
            self._aim()  # An `always` condition is older than the aliases that it uses.
        elif self._pods and event.resource_id == PODS.id and event.new:
            for call in self._run.record.pod_calls.get(key_of(event.new), ()):
                self.update(call)

    def holds(self) -> bool:
        return len(self._calls) in self._count

    def is_over(self) -> bool:
        return self._count.exceeded_by(len(self._calls))

    def is_lost(self) -> bool:
        return self.is_over()

    def explain(self) -> str:
        number = len(self._calls)
        text = "there was 1" if number == 1 else f"there were {number or 'none'}"
        pod = self._run.pods.get((self.pattern.namespace, self.pattern.name)) if self.condition.pod else None
        return f"{text}; pod {self.pattern.name} {describe_pod(self._run, pod)}" if pod else text

    def about(self) -> list[Key]:
        return [call.key for call in self._calls] + [(self.pattern.namespace, self.pattern.name)]

    def awaited(self) -> list[Key]:
        key = (self.pattern.namespace, self.pattern.name)
        pod = (
            self._run.pods.get(key) if self.pattern.subresource == "binding" and not self.is_over() else None
        )
        return [key] if pod and not node_of(pod) else []

    def found(self) -> list[Obj]:
        return []

    def _aim(self) -> None:
        run, condition = self._run, self.condition
        self.pattern = run.pattern(self._requests, pod=condition.pod, namespace=condition.namespace)
        run.patterns.append(self.pattern)

    def _is_selected(self, call: Call) -> bool:
        if self._pods is None:
            return True
        pod = self._run.pods.get(call.key) or self._run.record.departed[PODS.id].get(call.key)
        return call.on_pod and pod is not None and self._pods.selects(pod)


async def make_probes(
    run: Run, conditions: list[Condition], *, since: float, vacuous: bool = False
) -> list[Probe]:
    """Pass the result to a monitor with no wait in between. `vacuous`: an absent object breaks nothing."""
    run.has_checked = True
    conditions = [condition for condition in conditions if condition.attempts is None]
    for condition in conditions:
        run.mentions += mentions_of(condition)
        if condition.match is not None:
            resource = (await run.select(condition)).resource
            require_known_fields(condition.match, await run.site.schemas.of(resource), resource, "match")
        if requests := condition.requests:
            await run.site.require_resource(requests.resource, requests.subresource)
        if namespace := (requests and requests.namespace) or condition.namespace:
            run.namespaces_asked.add(namespace)
    selections = [
        await run.select(c) if c.requests is None or c.pods is not None else None for c in conditions
    ]
    probes: list[Probe] = []
    for condition, selection in zip(conditions, selections, strict=True):
        if condition.requests:
            probes.append(RequestProbe(run, condition, condition.requests, selection))
        elif selection:
            if condition.is_ == "held":
                run.need("permit")
            if condition.is_ == "evicted" or (
                condition.is_ == "unbound"
                and any(map(gates_of, selection.among(run.site.mirror.objects(PODS))))
            ):
                run.need("proxy")  # The API server refuses to bind a gated pod, so its state shows nothing.
            probes.append(ObjectProbe(run, condition, selection, since=since, vacuous=vacuous))
    return probes
