"""Limits the load on the API server with a rate limit, and with back-off after errors."""

import asyncio
import time
from collections.abc import Iterator


async def back_off(seconds: float) -> None:
    await asyncio.sleep(seconds)  # This reduces load on the server. It does not wait for an event.


def pauses(first: float = 0.05, longest: float = 5.0) -> Iterator[float]:
    """Yields an endless series of back-off times in seconds, doubling from `first` up to `longest`."""
    while True:
        yield first
        first = min(first * 2, longest)


class RateLimit:
    """Limits requests by a token bucket and by the number in flight. Zero means no limit."""

    def __init__(self, *, per_second: float = 0, burst: int = 1, parallel: int = 0) -> None:
        self._rate = per_second
        self._burst = burst
        self._tokens = float(burst)
        self._counted = time.monotonic()
        self._slots = asyncio.Semaphore(parallel) if parallel else None

    async def __aenter__(self) -> None:
        if self._rate > 0:
            now = time.monotonic()
            self._tokens = min(self._burst, self._tokens + (now - self._counted) * self._rate) - 1
            self._counted = now
            if self._tokens < 0:
                await back_off(-self._tokens / self._rate)
        if self._slots:
            await self._slots.acquire()

    async def __aexit__(self, *_: object) -> None:
        if self._slots:
            self._slots.release()
