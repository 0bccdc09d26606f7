"""The main loop: waits for a trigger, runs a round, and waits for the replacement pods."""

import logging
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from pytest_schedtest.bundled.descheduler.config.settings import DeschedulerSettings, RecoveryTimes
from pytest_schedtest.bundled.descheduler.eviction import NoEvictionError
from pytest_schedtest.bundled.descheduler.reading import PLACED
from pytest_schedtest.bundled.descheduler.recovery import RecoveryTracker
from pytest_schedtest.bundled.descheduler.rounds import Round
from pytest_schedtest.bundled.descheduler.snapshot import PlacedPod, is_usable
from pytest_schedtest.bundled.events import EventRecorder
from pytest_schedtest.bundled.tasks import BackgroundTasks
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.informer import Informer
from pytest_schedtest.kube.limits import back_off, pauses
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import Obj, dig, labels_of, name_of
from pytest_schedtest.kube.resources import NODES, PODS
from pytest_schedtest.kube.selectors import meets

_CLOCK_CHECK = 60.0  # The wall clock can jump, so it is read again at least this often.
_log = logging.getLogger(__name__)


def node_event(old: Obj | None, new: Obj | None) -> str:
    """Returns why a node change should start a round, or an empty string, as for a heartbeat."""
    if new is None or not is_usable(new):
        return ""
    if old is None or not is_usable(old):
        return f"node {name_of(new)} became usable"
    paths = (("metadata", "labels"), ("spec", "taints"), ("status", "allocatable"))
    changed = [path[1] for path in paths if dig(old, *path) != dig(new, *path)]
    return f"node {name_of(new)} changed its {changed[0]}" if changed else ""


@asynccontextmanager
async def _running(informer: Informer) -> AsyncIterator[None]:
    tasks = BackgroundTasks()
    tasks.spawn(informer.run(), informer.resource.plural)
    try:
        yield
    finally:
        await tasks.close()


class RoundLoop:
    """Runs a round of evictions on each trigger. Triggers that arrive meanwhile start one later round."""

    def __init__(self, client: Client, settings: DeschedulerSettings, events: EventRecorder) -> None:
        self._client = client
        self._settings = settings
        self._events = events
        self._notifier = ChangeNotifier()
        self._trigger = "started"
        self._retries = pauses(1, 60)

    async def run(self) -> None:
        """Runs rounds until cancelled. Raises NoEvictionError if the server has no Eviction API."""
        async with AsyncExitStack() as exits:
            if self._settings.triggers.node_events:
                nodes = Informer(self._client, NODES, self._on_node)
                await exits.enter_async_context(_running(nodes))
                await nodes.synced.wait()
            while True:
                await self._wait_for_window()
                _log.info("round begins: %s", self._trigger)
                self._trigger, began, opening = "", time.monotonic(), self._next_opening()
                recovery = await self._round()
                if recovery and self._settings.recovery:
                    await self._recover(recovery, self._settings.recovery)
                await self._wait_for_trigger(began, opening)

    def _on_node(self, old: Obj | None, new: Obj | None) -> None:
        if new and meets(self._settings.node_labels, labels_of(new)):
            self._trigger = self._trigger or node_event(old, new)
            self._notifier.notify()

    def _next_opening(self) -> float:
        window = self._settings.window
        return window.next_opening(time.time()) if window else float("inf")

    async def _wait_for_window(self) -> None:
        window = self._settings.window
        if window and not window.is_open(time.time()):
            _log.info("outside the window, which opens in %.0fs", self._next_opening() - time.time())
            while not window.is_open(now := time.time()):
                await self._notifier.until(lambda: False, min(window.next_opening(now) - now, _CLOCK_CHECK))

    async def _wait_for_trigger(self, began: float, opening: float) -> None:
        due = began + (self._settings.triggers.interval or float("inf"))
        while not self._trigger:
            timers = {
                "the interval passed": due - time.monotonic(),
                "the window opened": opening - time.time(),
            }
            trigger, left = min(timers.items(), key=lambda timer: timer[1])
            if left <= 0:
                self._trigger = trigger
            else:
                await self._notifier.until(lambda: self._trigger, min(left, _CLOCK_CHECK))

    async def _round(self) -> RecoveryTracker | None:
        current = Round(self._client, self._settings, self._events)
        try:
            await current.run()
        except NoEvictionError:
            raise
        except KubeError as error:
            pause = next(self._retries)
            _log.warning("the round failed, and is tried again in %gs: %s", pause, error)
            await back_off(pause)
            self._trigger = "the last round failed"
        else:
            self._retries = pauses(1, 60)
        return current.recovery()

    async def _recover(self, recovery: RecoveryTracker, times: RecoveryTimes) -> None:
        def observe(old: Obj | None, new: Obj | None) -> None:
            for obj, sign in ((old, -1), (new, 1)):
                if obj:
                    recovery.observe(PlacedPod(obj), sign)
            self._notifier.notify()

        began = time.monotonic()
        _log.info("recovering: waiting up to %gs for replacements", times.timeout)
        async with _running(Informer(self._client, PODS, observe, params=PLACED)):
            recovered = await self._notifier.until(lambda: recovery.is_complete, times.timeout)
        if not recovered:
            _log.warning("gave up waiting for replacements")
        elif not recovery.has_helped:
            _log.warning("recovered, but a replacement is back on the same node; waiting for a trigger")
        else:
            _log.info("recovered")
            if self._settings.triggers.after_recovery:
                self._trigger = self._trigger or "the replacements are ready"
        await back_off(max(began + times.pause - time.monotonic(), 0))
