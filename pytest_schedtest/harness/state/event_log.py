"""Everything that happened in one scenario: changes to objects, requests and steps."""

import time
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from pytest_schedtest.files.errors import Place
from pytest_schedtest.harness.model.templates import GANG_DRIVER_PREFIX
from pytest_schedtest.kube.objects import Key, Obj, is_terminating, key_of, uid_of
from pytest_schedtest.kube.resources import PODS
from pytest_schedtest.proxy.delivery import Change
from pytest_schedtest.proxy.recording.history import History
from pytest_schedtest.proxy.transport.calls import Call

LogEvent = Call | Change


class StepRecord(NamedTuple):
    """A record of a step that has begun: its number, text, source line and start time."""

    number: int
    text: str
    place: Place | None
    began: float


class EventLog:
    """Records a scenario's object changes, API requests and steps, and passes events to `listeners`."""

    def __init__(self, is_foreign: Callable[[str], bool]) -> None:
        self.began = time.monotonic()
        self.history = History(
            ignores=lambda call: is_foreign(call.namespace) or call.name.startswith(GANG_DRIVER_PREFIX)
        )
        self.history.listener = self._on_call
        self.steps: list[StepRecord] = []
        self.changes: list[Change] = []
        self.changed_at: list[float] = []
        """When each of the `changes` was seen."""
        self.deleted: defaultdict[tuple[str, str], dict[Key, Obj]] = defaultdict(dict)
        """The last state of each object that is gone, by resource."""
        self.pod_writes: defaultdict[Key, dict[Call, None]] = defaultdict(dict)
        """The components' writes to each pod, in order."""
        self.pod_uids: defaultdict[Key, set[str]] = defaultdict(set)
        """The UIDs of the pods that have had each name."""
        self.deleted_pod_uids: set[str] = set()
        self.pod_created: dict[Key, float] = {}
        """When a step last created a pod of each name."""
        self.actionable_changes = 0
        """How many changes there have been that a component may have to act on."""
        self.listeners: list[Callable[[LogEvent], None]] = []
        self._is_foreign = is_foreign

    @property
    def last_step(self) -> StepRecord | None:
        return self.steps[-1] if self.steps else None

    def on_change(self, change: Change) -> None:
        self.changes.append(change)
        self.changed_at.append(time.monotonic())
        key = key_of(change.obj)
        if self._is_foreign(key[0]):
            return
        if _is_actionable(change):
            self.actionable_changes += 1
        if change.resource_id == PODS.id:
            (self.pod_uids[key] if change.new else self.deleted_pod_uids).add(uid_of(change.obj))
        if change.new:
            self.deleted[change.resource_id].pop(key, None)
        elif change.old:
            self.deleted[change.resource_id][key] = change.old
        self._notify(change)

    def objects(self) -> list[Obj]:
        """Returns the objects that have changed during the scenario, and that still exist."""
        latest = {(change.resource_id, key_of(change.obj)): change.new for change in self.changes}
        return [obj for (_, key), obj in latest.items() if obj and not self._is_foreign(key[0] or key[1])]

    def changed_groups(self) -> set[str]:
        """Returns the API groups of the objects that have changed."""
        return {change.resource_id[0] for change in self.changes}

    def step_at(self, moment: float) -> StepRecord | None:
        return next((step for step in reversed(self.steps) if step.began <= moment), None)

    def binds(self, pod: Obj, since: float = 0) -> list[Call]:
        """Returns the attempts to bind a pod, without those that were meant for another pod of its name."""
        calls = self.pod_writes.get(key_of(pod), ())
        return [
            call for call in calls if call.is_bind and call.began >= since and call.uid in ("", uid_of(pod))
        ]

    def was_refused(self, pod: Obj) -> bool:
        """Whether a component itself wrote PodScheduled=False on the pod."""
        return any(call.refusal and call.uid == uid_of(pod) for call in self.pod_writes.get(key_of(pod), ()))

    def was_evicted(self, key: Key) -> bool:
        """Whether a pod of this name has been evicted since a step last created one."""
        return any(
            call.is_eviction and call.took_effect and call.began >= self.pod_created.get(key, 0)
            for call in self.pod_writes.get(key, ())
        )

    def _on_call(self, call: Call) -> None:
        if call.on_pod and call.is_write and call.name:
            self.pod_writes[call.key][call] = None
        self._notify(call)

    def _notify(self, event: LogEvent) -> None:
        for listener in self.listeners:
            listener(event)


def _is_actionable(change: Change) -> bool:
    """Whether a component may have to act on a change. Events, Leases and pod status don't count."""
    if change.resource_id == PODS.id and change.old and change.new:
        old, new = change.old, change.new
        return bool(old["spec"] != new["spec"]) or is_terminating(old) != is_terminating(new)
    return change.resource_id[1] not in ("events", "leases")
