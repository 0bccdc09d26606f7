"""Computes how long a component may take to respond, from the timings in its target file."""

import time
from collections.abc import Sized
from dataclasses import dataclass

from pytest_schedtest.harness.components.installed_target import STARTUP_SECONDS, InstalledTarget
from pytest_schedtest.proxy.recording.history import History

WORK_SECONDS = 5.0
"""The seconds that a component gets for its work, in addition to back-off and retry periods."""

_INSTALLATION_SECONDS = 120.0
"""The seconds allowed for pulling and starting a scheduler that the target installs from manifests."""
_PODS_PER_SECOND = 10
_RETRIES_AWAITED = 5
_SLOW_REQUEST = 1.0
_LONGEST_STALL = 60.0
_LONGEST_RECONNECT = 60.0
_FAULTS_WITHOUT_ERROR = ("pause", "hold", "hold-reply", "rewrite")


@dataclass
class Deadlines:
    """Works out one scenario's deadlines. `scale` is the option `--schedtest-timeout-scale`."""

    installed: InstalledTarget
    history: History
    pods: Sized
    scale: float

    def answer_seconds(self) -> float:
        """Returns the seconds that a component gets to act on a change. It grows with the number of pods."""
        target, work = self.installed.target, WORK_SECONDS + len(self.pods) // _PODS_PER_SECOND
        for_controllers = target.settle if target.has_role("controller") else 0
        return (target.max_backoff + 2 * target.retry_period + for_controllers + work) * self.scale

    def reconnect_seconds(self) -> float:
        """Returns the seconds that a client may wait before it reconnects. Each broken read doubles it."""
        reconnects = sum(
            len(fault.fired)
            for fault in self.history.faults
            if fault.disturbs_reads and (fault.answer or fault.action not in _FAULTS_WITHOUT_ERROR)
        )
        return min(2.0 ** min(reconnects, 10), _LONGEST_RECONNECT) * self.scale if reconnects else 0

    def due(self, began: float) -> float:
        """Returns the deadline, on the monotonic clock, of a wait for a component that began at `began`.

        The clock starts again when a process comes up, when a fault gives it cause to back off, and when the
        API server is slow to answer one of its requests.
        """
        start, target = began, self.installed.target
        if target.install and not target.components and not self.installed.passed_readiness:
            start += _INSTALLATION_SECONDS * self.scale
        for component in self.installed.long_running():
            if component.running and component.name not in self.installed.plain_webhook_servers:
                caller = component.caller
                latest = caller.admitted + STARTUP_SECONDS * self.scale
                start = max(start, caller.up_since or min(time.monotonic(), latest))
                # A scheduler does nothing until it has every list, which takes seconds on a busy machine.
                start = max([start, *(moment for moment in caller.first_reads.values() if moment < latest)])
        for fault in self.history.faults:
            counted = [moment for moment in fault.fired if moment >= began][: fault.times or _RETRIES_AWAITED]
            start = max([start, *counted])
        return max(start, self._last_stall(began)) + self.answer_seconds() + self.reconnect_seconds()

    def _last_stall(self, began: float) -> float:
        """Returns when the last slow API request ended, but at most `_LONGEST_STALL` after `began`."""
        now = time.monotonic()
        ends = (
            call.ended or now
            for call in self.history.calls
            if not (call.is_event_or_lease or call.fault) and (call.ended or now) - call.began > _SLOW_REQUEST
        )
        return min(max(ends, default=0), began + _LONGEST_STALL * self.scale)
