"""Passing a watch on to its caller, unless a fault pauses or ends it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import aiohttp
import orjson

from pytest_schedtest.kube.client import whole_lines
from pytest_schedtest.kube.notifier import ChangeNotifier
from pytest_schedtest.kube.objects import dig, version_of
from pytest_schedtest.proxy.callers import Subscription
from pytest_schedtest.proxy.calls import decode
from pytest_schedtest.proxy.faults import status_object
from pytest_schedtest.proxy.wire import Wire

Sieve = Callable[[bytes], bytes]

_EXPIRED = orjson.dumps({"type": "ERROR", "object": status_object(410, "too old resource version")}) + b"\n"


class Relay:
    """Moves the view's position on with each event that it writes."""

    def __init__(
        self,
        subscription: Subscription,
        since: str,
        notifier: ChangeNotifier,
        is_paused: Callable[[], object],
        on_sent: Callable[[], None],
    ) -> None:
        self._on_sent = on_sent
        self._subscription = subscription
        self._notifier = notifier
        self._is_paused = is_paused
        self._listing = subscription.call.streamed
        # Without a version to start from, a watch opens with existing objects in no order.
        self._ordered = since not in ("", "0") and not subscription.call.streamed
        subscription.position = int(since) if self._ordered and since.isdecimal() else 0
        self._ended = asyncio.Event()

    def end(self, how: str = "cut") -> None:
        self._subscription.ending = self._subscription.ending or how
        self._ended.set()

    async def run(self, source: aiohttp.StreamReader, wire: Wire, sieve: Sieve) -> None:
        pump = asyncio.create_task(
            self._pump(source, wire, sieve), name=f"watch {self._subscription.call.resource}"
        )
        pump.add_done_callback(lambda _: self._ended.set())
        try:
            await self._ended.wait()
        finally:
            pump.cancel()
        if self._subscription.ending == "expire":
            with suppress(OSError):
                await wire.write(_EXPIRED)

    async def _pump(self, source: aiohttp.StreamReader, wire: Wire, sieve: Sieve) -> None:
        with suppress(aiohttp.ClientError, OSError):  # Either side may hang up.
            async for lines in whole_lines(source):
                for piece in [lines] if self._ordered else lines.splitlines(keepends=True):
                    await self._notifier.until(lambda: self._listing or not self._is_paused())
                    if self._subscription.ending:
                        return
                    if passed := sieve(piece):
                        await wire.write(passed)
                    self._advance(piece[piece.rfind(b"\n", 0, -1) + 1 :])

    def _advance(self, line: bytes) -> None:
        event = decode(line)
        obj = event.get("object") or {}
        self._subscription.position = max(self._subscription.position, version_of(obj))
        if event.get("type") == "BOOKMARK" and dig(
            obj, "metadata", "annotations", "k8s.io/initial-events-end"
        ):
            self._listing, self._ordered = False, True
        self._on_sent()
