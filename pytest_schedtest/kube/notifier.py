"""Lets tasks wait for a condition without polling."""

import asyncio
from collections.abc import Callable


class ChangeNotifier:
    """Code that changes shared state calls `notify`, and all waiters then check their conditions again."""

    def __init__(self) -> None:
        self._waiters: set[asyncio.Future[None]] = set()

    def notify(self) -> None:
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)

    async def until(self, reached: Callable[[], object], timeout: float | None = None) -> bool:
        """Returns whether `reached` became true in time. An exception from `reached` goes to the caller."""
        try:
            async with asyncio.timeout(timeout):
                while not reached():
                    waiter = asyncio.get_running_loop().create_future()
                    self._waiters.add(waiter)
                    try:
                        await waiter
                    finally:
                        self._waiters.discard(waiter)
        except TimeoutError:
            return bool(reached())
        return True
