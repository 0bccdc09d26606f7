"""Passing a watch on to its caller, unless a fault pauses or ends it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import aiohttp
import orjson

from pytest_schedtest.kube.client import whole_lines
from pytest_schedtest.kube.objects import dig, version_of
from pytest_schedtest.kube.pulse import Pulse
from pytest_schedtest.proxy.callers import View
from pytest_schedtest.proxy.calls import decode
from pytest_schedtest.proxy.faults import status_object
from pytest_schedtest.proxy.wire import Wire

Sieve = Callable[[bytes], bytes]

_EXPIRED = orjson.dumps({"type": "ERROR", "object": status_object(410, "too old resource version")}) + b"\n"


class Relay:
    """Moves the view's position on with each event that it writes."""

    def __init__(
        self,
        view: View,
        since: str,
        pulse: Pulse,
        is_paused: Callable[[], object],
        on_sent: Callable[[], None],
    ) -> None:
        self._on_sent = on_sent
        self._view = view
        self._pulse = pulse
        self._is_paused = is_paused
        self._listing = view.call.streamed
        # Without a version to start from, a watch opens with existing objects in no order.
        self._ordered = since not in ("", "0") and not view.call.streamed
        view.position = int(since) if self._ordered and since.isdecimal() else 0
        self._ended = asyncio.Event()

    def end(self, how: str = "cut") -> None:
        self._view.ending = self._view.ending or how
        self._ended.set()

    async def run(self, source: aiohttp.StreamReader, wire: Wire, sieve: Sieve) -> None:
        pump = asyncio.create_task(self._pump(source, wire, sieve), name=f"watch {self._view.call.resource}")
        pump.add_done_callback(lambda _: self._ended.set())
        try:
            await self._ended.wait()
        finally:
            pump.cancel()
        if self._view.ending == "expire":
            with suppress(OSError):
                await wire.write(_EXPIRED)

    async def _pump(self, source: aiohttp.StreamReader, wire: Wire, sieve: Sieve) -> None:
        with suppress(aiohttp.ClientError, OSError):  # Either side may hang up.
            async for lines in whole_lines(source):
                for piece in [lines] if self._ordered else lines.splitlines(keepends=True):
                    await self._pulse.until(lambda: self._listing or not self._is_paused())
                    if self._view.ending:
                        return
                    if passed := sieve(piece):
                        await wire.write(passed)
                    self._advance(piece[piece.rfind(b"\n", 0, -1) + 1 :])

    def _advance(self, line: bytes) -> None:
        event = decode(line)
        obj = event.get("object") or {}
        self._view.position = max(self._view.position, version_of(obj))
        if event.get("type") == "BOOKMARK" and dig(
            obj, "metadata", "annotations", "k8s.io/initial-events-end"
        ):
            self._listing, self._ordered = False, True
        self._on_sent()
