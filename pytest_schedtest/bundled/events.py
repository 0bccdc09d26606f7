"""Writes Events in the background. An Event may be dropped, but it never delays other work."""

import asyncio
import logging
import time
from collections import OrderedDict
from contextlib import suppress

from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.objects import Obj, key_of, timestamp, uid_of
from pytest_schedtest.kube.resources import EVENTS

_BACKLOG = 10_000
_REMEMBERED = 20_000
_REPEAT_AFTER = 600
_LONGEST_MESSAGE = 1024
_log = logging.getLogger(__name__)


class EventRecorder:
    """Queues Events. It writes the same Event for an object at most once in ten minutes."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._queue: asyncio.Queue[Obj] = asyncio.Queue(_BACKLOG)
        self._recorded_at: OrderedDict[int, float] = OrderedDict()

    def record(  # noqa: PLR0913
        self, about: Obj, reason: str, message: str, *, source: str, warning: bool = False, action: str = ""
    ) -> None:
        digest, now = hash((uid_of(about), reason, message)), time.monotonic()
        if self._queue.full() or (
            digest in self._recorded_at and now - self._recorded_at[digest] < _REPEAT_AFTER
        ):
            return
        self._recorded_at[digest] = now
        if len(self._recorded_at) > _REMEMBERED:
            self._recorded_at.popitem(last=False)
        (namespace, name), moment = key_of(about), timestamp()
        subject = {"apiVersion": about["apiVersion"], "kind": about["kind"], "uid": uid_of(about)}
        event_name = f"{name[:230].rstrip('.-')}.{time.time_ns():x}"
        self._queue.put_nowait(
            {
                "metadata": {"namespace": namespace or "default", "name": event_name},
                "involvedObject": {**subject, "namespace": namespace, "name": name},
                "type": "Warning" if warning else "Normal",
                "reason": reason,
                "action": action,
                "message": message[:_LONGEST_MESSAGE],
                "source": {"component": source},
                "firstTimestamp": moment,
                "lastTimestamp": moment,
                "count": 1,
            }
        )

    async def run(self) -> None:
        while True:
            event = await self._queue.get()
            try:
                await self._client.create(EVENTS, event)
            except KubeError as error:
                _log.debug("dropped the Event %s: %s", event["reason"], error)
            self._queue.task_done()

    async def flush(self, seconds: float) -> None:
        """Waits at most that long until `run` has dealt with every queued Event."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._queue.join()
