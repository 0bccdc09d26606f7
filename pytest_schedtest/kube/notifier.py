"""Lets tasks wait for a condition without polling."""

import asyncio
from collections.abc import Callable


class ChangeNotifier:
    """Lets tasks wait for a condition on shared state. Each `notify` makes the waiters check again."""

    def __init__(self) -> None:
        self._waiters: set[asyncio.Future[None]] = set()

    def notify(self) -> None:
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(None)

    async def until(self, reached: Callable[[], object], timeout: float | None = None) -> bool:
        """Waits until `reached()` is true. Returns False at the time-out. Its exceptions propagate."""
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
