"""The event loop behind the synchronous API."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

_CANCEL_SECONDS = 5


class LoopThread:
    """Runs on while a test's own code does, so the proxy keeps serving."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="schedtest", daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """The work's result. If the caller is interrupted, the work is cancelled."""
        over = threading.Event()

        async def guarded() -> T:
            try:
                return await work
            finally:
                over.set()

        future = asyncio.run_coroutine_threadsafe(guarded(), self._loop)
        try:
            return future.result()
        finally:
            if future.cancel():
                over.wait(_CANCEL_SECONDS)

    def call(self, read: Callable[[], T]) -> T:
        """For what must not see the loop's state half changed."""

        async def work() -> T:
            return read()

        return self.run(work())

    def close(self) -> None:
        self.run(_wind_down())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def _wind_down() -> None:
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    await asyncio.get_running_loop().shutdown_asyncgens()
