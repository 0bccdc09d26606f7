"""A copy of what happened in a scenario, from which reports are written."""

import time
from collections.abc import Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass
from typing import NamedTuple

from pytest_schedtest.harness.runner.scenario_runner import ScenarioRunner
from pytest_schedtest.harness.state.event_log import StepRecord
from pytest_schedtest.harness.state.namespaces import Namespaces
from pytest_schedtest.harness.state.scenario_state import ScenarioState
from pytest_schedtest.kube.redactor import Redactor
from pytest_schedtest.proxy.delivery import Change, first_deliveries
from pytest_schedtest.proxy.recording.callers import Delivery
from pytest_schedtest.proxy.transport.calls import Call
from pytest_schedtest.target.component import Component

_MOST_LOG_LINES = 5000
_EARLIER_LOG_LINES = 50


class WatchFault(NamedTuple):
    """A record of one occasion on which a fault paused or ended a watch."""

    action: str
    resource: str
    at: float
    until: float | None


@dataclass(frozen=True)
class ScenarioSnapshot:
    """A copy of a scenario's steps, requests, changes and logs, safe to read outside the event loop."""

    began: float
    ended: float
    namespaces: Namespaces
    steps: tuple[StepRecord, ...]
    calls: tuple[Call, ...]
    watch_faults: tuple[WatchFault, ...]
    changes: tuple[Change, ...]
    changed_at: tuple[float, ...]
    deliveries: tuple[tuple[int, Delivery], ...]
    """The index of a change, with the list or watch that first brought it to a component."""
    logs: Mapping[str, Sequence[str]]
    redactor: Redactor


def take_snapshot(runner: ScenarioRunner, *, with_logs: bool) -> ScenarioSnapshot:
    """Copies what happened in a scenario, for its report. Call this on the harness's event loop."""
    installed, state = runner.installed, runner.state
    log, history = state.log, state.history
    pods = {f"pod-{name}": component for name, component in installed.pod_processes.items()}
    processes = installed.components | pods if with_logs else {}
    return ScenarioSnapshot(
        began=log.began,
        ended=time.monotonic(),
        namespaces=deepcopy(state.namespaces),
        steps=tuple(log.steps),
        calls=tuple(map(copy, history.calls)),
        watch_faults=tuple(
            WatchFault(f.action, f.pattern.resource, moment, f.released_at if f.action == "pause" else None)
            for f in history.faults
            if f.on_watch
            for moment in f.fired
        ),
        changes=tuple(log.changes),
        changed_at=tuple(log.changed_at),
        deliveries=tuple(first_deliveries(log.changes, history.deliveries)),
        logs={name: _read_log(component, state) for name, component in processes.items()},
        redactor=deepcopy(runner.cluster.proxy.redactor),
    )


def _read_log(component: Component, state: ScenarioState) -> list[str]:
    own = state.log_tail(component, _MOST_LOG_LINES)
    earlier = component.tail(len(own) + _EARLIER_LOG_LINES)[: -len(own) or None]
    return [*earlier, "--- the scenario began here ---", *own] if earlier else own
