"""Everything that happened in one scenario: changes, requests and steps."""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from pytest_schedtest.files.errors import Place
from pytest_schedtest.harness.templates import HELPER
from pytest_schedtest.kube.objects import Key, Obj, is_terminating, key_of, uid_of
from pytest_schedtest.kube.resources import PODS, Resource
from pytest_schedtest.proxy.delivery import Change
from pytest_schedtest.proxy.recording.history import History
from pytest_schedtest.proxy.transport.calls import Call

Event = Call | Change


class StepMark(NamedTuple):
    """A step that was begun."""

    number: int
    text: str
    place: Place | None
    began: float


class Record:
    """Indexes what the mirror and the proxy report, and passes each event on to `listeners` at once."""

    def __init__(self, is_foreign: Callable[[str], bool]) -> None:
        self.began = time.monotonic()
        self.history = History(
            ignores=lambda call: is_foreign(call.namespace) or call.name.startswith(HELPER)
        )
        self.history.listener = self._on_call
        self.steps: list[StepMark] = []
        self.changes: list[Change] = []
        self.changed_at: list[float] = []
        self.departed: defaultdict[tuple[str, str], dict[Key, Obj]] = defaultdict(dict)
        """By resource, the last state of each object that is gone."""
        self.pod_calls: defaultdict[Key, dict[Call, None]] = defaultdict(dict)
        """The components' writes to each pod, in order."""
        self.uids: defaultdict[Key, set[str]] = defaultdict(set)
        """The pods that have had each name."""
        self.created: dict[Key, float] = {}
        """When a step last created a pod of each name."""
        self.moves = 0
        """How many changes there have been that a component may have to act on."""
        self.listeners: list[Callable[[Event], None]] = []
        self._is_foreign = is_foreign

    def on_change(self, resource: Resource, change: Change) -> None:
        self.changes.append(change)
        self.changed_at.append(time.monotonic())
        key = key_of(change.new or change.old or {})
        if self._is_foreign(key[0]):
            return
        self.moves += _is_move(change)
        if change.new and resource == PODS:
            self.uids[key].add(uid_of(change.new))
        if change.new:
            self.departed[resource.id].pop(key, None)
        elif change.old:
            self.departed[resource.id][key] = change.old
        self._tell(change)

    def objects(self) -> list[Obj]:
        """Those that the scenario has seen change, and that still exist."""
        latest = {(c.resource_id, key_of(c.new or c.old or {})): c.new for c in self.changes}
        return [obj for (_, key), obj in latest.items() if obj and not self._is_foreign(key[0] or key[1])]

    def step_at(self, moment: float) -> StepMark | None:
        return next((step for step in reversed(self.steps) if step.began <= moment), None)

    def binds(self, pod: Obj, since: float = 0) -> list[Call]:
        """Not those that were meant for another pod of its name."""
        calls = self.pod_calls.get(key_of(pod), ())
        return [
            call for call in calls if call.is_bind and call.began >= since and call.uid in ("", uid_of(pod))
        ]

    def was_refused(self, pod: Obj) -> bool:
        """Whether a component itself wrote PodScheduled=False."""
        return any(call.refusal and call.uid == uid_of(pod) for call in self.pod_calls.get(key_of(pod), ()))

    def was_evicted(self, key: Key) -> bool:
        """A pod that a step creates starts afresh. One that a controller puts back does not."""
        return any(
            call.is_eviction and call.took_effect and call.began >= self.created.get(key, 0)
            for call in self.pod_calls.get(key, ())
        )

    def _on_call(self, call: Call) -> None:
        if call.on_pod and call.is_write and call.name:
            self.pod_calls[call.key][call] = None
        self._tell(call)

    def _tell(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)


def _is_move(change: Change) -> bool:
    """Events, leases and a pod's status report on what is happening, and ask for nothing."""
    if change.resource_id == PODS.id and change.old and change.new:
        old, new = change.old, change.new
        return bool(old["spec"] != new["spec"]) or is_terminating(old) != is_terminating(new)
    return change.resource_id[1] not in ("events", "leases")
