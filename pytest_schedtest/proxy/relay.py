"""Passes the events of a watch to its caller, unless a fault pauses or ends the watch."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

import aiohttp
import orjson

from pytest_schedtest.kube.client import whole_lines
from pytest_schedtest.kube.objects import parse_object, version_of
from pytest_schedtest.proxy.recording.callers import Subscription
from pytest_schedtest.proxy.transport.messages import Responder, api_error

_EXPIRED = orjson.dumps({"type": "ERROR", "object": api_error(410, "too old resource version").body}) + b"\n"
_END_OF_INITIAL_EVENTS = b"k8s.io/initial-events-end"


@dataclass
class WatchRelay:
    """Copies one watch's events to the caller, and records the last resource version that was sent."""

    subscription: Subscription
    responder: Responder
    filter_events: Callable[[bytes], bytes]
    wait_until_unpaused: Callable[[], Awaitable[object]]
    on_sent: Callable[[], None]

    async def run(self, source: aiohttp.StreamReader) -> None:
        subscription = self.subscription
        copying = asyncio.create_task(self._copy(source), name=f"watch {subscription.call.resource}")
        copying.add_done_callback(lambda _: subscription.ended.set())
        try:
            await subscription.ended.wait()
        finally:
            copying.cancel()
        if subscription.ended_by == "expire":
            await self.responder.write(_EXPIRED)

    async def _copy(self, source: aiohttp.StreamReader) -> None:
        subscription = self.subscription
        is_ordered = subscription.is_resumed
        with suppress(aiohttp.ClientError, OSError):  # Either side may disconnect.
            async for lines in whole_lines(source):
                # If the events are in order, only the last one of a piece is needed for the position.
                for piece in [lines] if is_ordered else lines.splitlines(keepends=True):
                    if not subscription.is_listing:  # A pause withholds no list, streamed or not.
                        await self.wait_until_unpaused()
                    if subscription.ended_by:
                        return
                    if visible := self.filter_events(piece):
                        await self.responder.write(visible)
                    if not is_ordered and _ends_list(piece):
                        subscription.is_listing, is_ordered = False, True
                    if not subscription.is_listing:
                        event = parse_object(piece[piece.rfind(b"\n", 0, -1) + 1 :])
                        version = version_of(event.get("object") or {})
                        subscription.position = max(subscription.position, version)
                        self.on_sent()


def _ends_list(line: bytes) -> bool:
    """Returns whether the event is the bookmark that follows the objects of a streamed list."""
    return _END_OF_INITIAL_EVENTS in line and parse_object(line).get("type") == "BOOKMARK"
