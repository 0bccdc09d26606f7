"""Evaluators, which track whether a scenario's condition is true as events arrive."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left, insort
from dataclasses import dataclass

from pytest_schedtest.harness.checks.pod_states import describe_pod, explain_mismatch
from pytest_schedtest.harness.model.conditions import Condition, Range
from pytest_schedtest.harness.model.formatting import first_few
from pytest_schedtest.harness.model.references import Selection
from pytest_schedtest.harness.model.requests import RequestFilter
from pytest_schedtest.harness.state.event_log import LogEvent
from pytest_schedtest.harness.state.resolver import Resolver
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.objects import Key, Obj, key_of, name_of
from pytest_schedtest.kube.pods import node_of
from pytest_schedtest.kube.resources import NAMESPACES, PODS
from pytest_schedtest.proxy.transport.calls import Call

_STATES_OF_DELETED_OBJECTS = ("gone", "removed", "evicted")


class ConditionEvaluator(ABC):
    """The base of the classes that evaluate one condition. A `Monitor` passes them every event."""

    condition: Condition

    @abstractmethod
    def update(self, event: LogEvent) -> None: ...

    @abstractmethod
    def holds(self) -> bool: ...

    @abstractmethod
    def exceeds_bound(self) -> bool:
        """Whether too much has happened: a count is above its `max`, or `is: unbound` is false."""

    def is_lost(self) -> bool:
        """Whether the condition can never become true again."""
        return self.exceeds_bound()

    @abstractmethod
    def explain(self) -> str:
        """Describes the actual state of the objects or requests, for a failure message."""

    @abstractmethod
    def about(self) -> list[Key]:
        """Returns the keys of the objects whose requests the failure message should show."""

    @abstractmethod
    def awaited(self) -> list[Key]:
        """Returns the pods that the condition wants bound, and that have no node."""

    def found(self) -> Obj | None:
        """Returns the first object that satisfies the condition."""
        return None


@dataclass(eq=False)
class ObjectEvaluator(ConditionEvaluator):
    """Evaluates a condition on objects. Without a count, at least one must exist and all must match."""

    condition: Condition
    selection: Selection
    live: dict[Key, Obj]
    """The informer cache's objects of the selected resource."""
    state: ScenarioState
    since: float
    allows_none: bool

    def __post_init__(self) -> None:
        self._deleted = self.state.log.deleted[self.selection.resource.id]
        self._satisfying: dict[Key, Obj] = {}
        self._mismatches: dict[Key, str] = {}
        self._evaluate_all()

    def update(self, event: LogEvent) -> None:
        if event.resource_id == self.selection.resource.id:
            self._evaluate(event.key if isinstance(event, Call) else key_of(event.obj))
        elif self.condition.is_ == "held" and not isinstance(event, Call):
            self._evaluate_all()

    def holds(self) -> bool:
        if self.condition.count:
            return len(self._satisfying) in self.condition.count
        allows_none = self.allows_none or self.condition.is_ in ("gone", "removed")
        return not self._mismatches and bool(self._satisfying or allows_none)

    def exceeds_bound(self) -> bool:
        count = self.condition.count
        if self.condition.is_ == "unbound" and not self.holds():
            return True
        return bool(count and count.exceeded_by(len(self._satisfying)))

    def is_lost(self) -> bool:
        key, condition = self.selection.key, self.condition
        if condition.count or key not in self._mismatches or self.state.controllers:
            return condition.is_ == "evicted" and self.exceeds_bound()
        node = node_of(self.live[key]) if key in self.live and self.selection.resource == PODS else ""
        if condition.is_ == "unbound":
            return bool(node or (key in self.live and self.state.log.binds(self.live[key], self.since)))
        is_elsewhere = condition.bound_to is not None and node not in condition.bound_to
        return bool(node) and (is_elsewhere or condition.is_ in ("unschedulable", "gated", "held"))

    def explain(self) -> str:
        condition, good, bad = self.condition, self._satisfying, self._mismatches
        if not good and not bad:
            subject = condition.subject()
            return f"{subject} does not exist" if self.selection.key else f"there are no {subject}"
        kind = condition.kind or condition.kind_name.lower()
        reasons = first_few((f"{kind} {key[1]} {why}" for key, why in sorted(bad.items())), separator="; ")
        if not condition.count:
            return reasons
        names = f" ({first_few(key[1] for key in sorted(good))})" if good else ""
        tally = f"that is true of {len(good) or 'none'}{names} out of {len(good) + len(bad)}"
        return tally if condition.count.exceeded_by(len(good)) or not reasons else f"{tally}; {reasons}"

    def about(self) -> list[Key]:
        return [self.selection.key] if self.selection.key else [*self._satisfying, *self._mismatches]

    def awaited(self) -> list[Key]:
        if not self.condition.wants_node or self.exceeds_bound():
            return []
        return [key for key in self._mismatches if key in self.live and not node_of(self.live[key])]

    def found(self) -> Obj | None:
        return self._satisfying[min(self._satisfying)] if self._satisfying else None

    def _evaluate_all(self) -> None:
        for key in [self.selection.key] if self.selection.key else [*self.live, *self._deleted]:
            self._evaluate(key)

    def _evaluate(self, key: Key) -> None:
        self._satisfying.pop(key, None)
        self._mismatches.pop(key, None)
        obj, condition = self.live.get(key), self.condition
        gone = obj is None
        is_named_unbound = condition.is_ == "unbound" and self.selection.key and not condition.count
        if gone and (condition.is_ in _STATES_OF_DELETED_OBJECTS or is_named_unbound):
            obj = self._deleted.get(key)
        if obj is None or not self.selection.selects(obj):
            return
        if why := explain_mismatch(condition, obj, self.state, gone=gone, since=self.since):
            self._mismatches[key] = why
        else:
            self._satisfying[key] = obj


@dataclass(eq=False)
class RequestEvaluator(ConditionEvaluator):
    """Evaluates a condition on the number of matching API requests in the whole scenario."""

    condition: Condition
    requests: RequestFilter
    pods: Selection | None
    """If set, only the requests for these pods are counted."""
    state: ScenarioState
    resolver: Resolver

    def __post_init__(self) -> None:
        self._resolve()
        self._count = self.condition.count or Range(min=1)
        self._calls: dict[Call, None] = {}
        self._times: list[float] = []
        self._number = 0
        """How many requests count: all of them, or with `per` the most within one such span."""
        for call in self.state.history.calls:
            self.update(call)

    def update(self, event: LogEvent) -> None:
        if isinstance(event, Call):
            if event not in self._calls and self._pattern.matches(event) and self._is_selected(event):
                self._add(event)
        elif event.resource_id == NAMESPACES.id:
            self._resolve()  # An `always` condition is made before its namespace aliases exist.
        elif self.pods and event.resource_id == PODS.id and event.new:
            for call in self.state.log.pod_writes.get(key_of(event.new), ()):
                self.update(call)

    def holds(self) -> bool:
        return self._number in self._count

    def exceeds_bound(self) -> bool:
        return self._count.exceeded_by(self._number)

    def explain(self) -> str:
        number = self._number
        text = "there was 1" if number == 1 else f"there were {number or 'none'}"
        pod = self.state.pods.get(self._key) if self.condition.pod else None
        return f"{text}; pod {name_of(pod)} {describe_pod(pod, self.state)}" if pod else text

    def about(self) -> list[Key]:
        return [*(call.key for call in self._calls), self._key]

    def awaited(self) -> list[Key]:
        wants_bind = self._pattern.subresource == "binding" and not self.exceeds_bound()
        pod = self.state.pods.get(self._key)
        return [self._key] if wants_bind and pod and not node_of(pod) else []

    def _add(self, call: Call) -> None:
        self._calls[call] = None
        insort(self._times, call.began)
        span = self.condition.per or math.inf
        self._number = max(self._number, len(self._times) - bisect_left(self._times, self._times[-1] - span))

    def _resolve(self) -> None:
        condition = self.condition
        self._pattern = self.resolver.pattern(self.requests, pod=condition.pod, namespace=condition.namespace)
        self._key = self._pattern.namespace, self._pattern.name
        self.state.request_patterns.append(self._pattern)

    def _is_selected(self, call: Call) -> bool:
        if self.pods is None:
            return True
        pod = self.state.pods.get(call.key) or self.state.log.deleted[PODS.id].get(call.key)
        return call.on_pod and pod is not None and self.pods.selects(pod)
