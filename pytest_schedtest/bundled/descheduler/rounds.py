"""Runs one round: reads the cluster, chooses pods, evicts them and prints the results."""

import logging
import sys
import time
from collections import Counter

from pytest_schedtest.bundled.descheduler.config.settings import DeschedulerSettings
from pytest_schedtest.bundled.descheduler.eviction import EvictionResult, Evictor, eviction_version
from pytest_schedtest.bundled.descheduler.plan import EvictionPlan, Move
from pytest_schedtest.bundled.descheduler.reading import read_cluster
from pytest_schedtest.bundled.descheduler.recovery import RecoveryTracker
from pytest_schedtest.bundled.descheduler.snapshot import ClusterSnapshot
from pytest_schedtest.bundled.descheduler.strategies import proposals
from pytest_schedtest.bundled.events import EventRecorder
from pytest_schedtest.files.errors import printable
from pytest_schedtest.kube.client import Client

COMPONENT = "schedtest-descheduler"

_EVENT_REASONS = {
    EvictionResult.EVICTED: "Descheduled",
    EvictionResult.UNKNOWN: "EvictionUnconfirmed",
    EvictionResult.REFUSED: "EvictionRefused",
    EvictionResult.FAILED: "EvictionFailed",
}
_log = logging.getLogger(__name__)


class Round:
    """One round of choosing and evicting pods. Its results can still be read if `run` raises an error."""

    def __init__(self, client: Client, settings: DeschedulerSettings, events: EventRecorder) -> None:
        self.results: Counter[EvictionResult] = Counter()
        self._client = client
        self._settings = settings
        self._events = events
        self._plan: EvictionPlan | None = None

    async def run(self) -> None:
        """Reads the cluster, and evicts the pods that the strategies choose. Raises KubeError."""
        client, settings = self._client, self._settings
        evictor = Evictor(client, eviction_version(await client.call("GET", "/api/v1")), settings.grace)
        plan = self._plan = EvictionPlan(ClusterSnapshot(await read_cluster(client, settings)), settings)
        for move in proposals(plan):
            if settings.window and not settings.window.is_open(time.time()):
                _log.info("the window has closed")
                break
            if await self._attempt(move, evictor):
                plan.carry_out(move)
        refused, failed = self.results[EvictionResult.REFUSED], self.results[EvictionResult.FAILED]
        verb = "would go" if settings.dry_run else "gone"
        _log.info("round over: %d %s, %d refused, %d failed", len(plan.moves), verb, refused, failed)

    @property
    def has_only_failed(self) -> bool:
        """Whether every eviction request failed, as happens when the role does not allow evictions."""
        return set(self.results) == {EvictionResult.FAILED}

    def recovery(self) -> RecoveryTracker | None:
        """Returns a tracker for the evicted pods' replacements, or None if no pod was evicted."""
        if self._plan is None or not self._plan.moves or self._settings.dry_run:
            return None
        return RecoveryTracker([move.pod for move in self._plan.moves], self._plan.snapshot.pods)

    async def _attempt(self, move: Move, evictor: Evictor) -> bool:
        if self._settings.dry_run:
            _print(f"would evict {move}")
            return True
        result, detail = await evictor.evict(move.pod)
        self.results[result] += 1
        line = f"{result.value} {move.pod}: {detail}" if detail else f"{result.value} {move}"
        _print(line)
        if reason := _EVENT_REASONS.get(result):
            pod = {"apiVersion": "v1", "kind": "Pod", **move.pod.obj}  # A list's items have no kind.
            is_warning = result is not EvictionResult.EVICTED
            self._events.record(pod, reason, line, source=COMPONENT, warning=is_warning, action="Evict")
        return result.counts


def _print(line: str) -> None:
    sys.stdout.write(printable(line) + "\n")
    sys.stdout.flush()
