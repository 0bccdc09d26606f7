"""How long a component may take. Every figure but the allowances comes from its target."""

import time

from pytest_schedtest.harness.run import Run
from pytest_schedtest.harness.stage import STARTUP

ALLOWANCE = 5.0
"""For the work itself, beyond back-off and retry periods."""

_INSTALLATION = 120.0
"""For a scheduler that a target only installs to be pulled and started."""
_PODS_PER_SECOND = 10
_RETRIES_AWAITED = 5
_STALL = 1.0
_LONGEST_STALL = 60.0
_LONGEST_RECONNECT = 60.0
_NO_ERRORS = ("pause", "hold", "hold-reply", "rewrite")


def patience(run: Run) -> float:
    """Seconds for one answer, which may have to queue behind those for all the other pods."""
    work = ALLOWANCE + len(run.pods) // _PODS_PER_SECOND
    return (run.target.max_backoff + 2 * run.target.retry_period + work) * run.site.scale


def reconnect_pause(run: Run) -> float:
    """A client's pause before it reads again doubles with each fault, and is no part of maxBackoff."""
    reconnects = sum(
        len(fault.fired)
        for fault in run.history.faults
        if fault.disturbs_reads and (fault.answer or fault.action not in _NO_ERRORS)
    )
    return min(2.0 ** min(reconnects, 10), _LONGEST_RECONNECT) * run.site.scale if reconnects else 0


def deadline(run: Run, began: float) -> float:
    """When an answer that has been awaited since `began` is overdue.

    The clock starts again when a process comes up, when a fault gives it cause to back off, and when the
    API server is slow to answer one of its requests.
    """
    start = began
    if run.target.install and not run.target.components and not run.stage.proven:
        start += _INSTALLATION * run.site.scale
    for component in run.stage.components.values():
        if component.running and not component.spec.one_shot:
            latest = component.caller.admitted + STARTUP * run.site.scale
            start = max(start, component.caller.up_since or min(time.monotonic(), latest))
    for fault in run.history.faults:
        counted = [moment for moment in fault.fired if moment >= began][: fault.times or _RETRIES_AWAITED]
        start = max([start, *counted])
    return max(start, _last_stall(run, began)) + patience(run) + reconnect_pause(run)


def _last_stall(run: Run, began: float) -> float:
    """When the cluster last kept a component waiting. One that does so without end is not waited for."""
    now = time.monotonic()
    ends = (
        call.ended or now
        for call in run.history.calls
        if not (call.is_event_or_lease or call.fault) and (call.ended or now) - call.began > _STALL
    )
    return min(max(ends, default=0), began + _LONGEST_STALL * run.site.scale)
