"""Sparing the API server: a rate limit, and back-off after errors."""

import asyncio
import time
from collections.abc import Iterator


async def back_off(seconds: float) -> None:
    await asyncio.sleep(seconds)  # Spares the server; nothing is being awaited.


def pauses(first: float = 0.05, longest: float = 5.0) -> Iterator[float]:
    """Back-off times, doubling without end."""
    while True:
        yield first
        first = min(first * 2, longest)


class RateLimit:
    """A token bucket, and a bound on the calls that are under way. Zero means no limit."""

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
