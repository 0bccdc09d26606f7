"""Runs the harness's asyncio event loop in a thread, for synchronous callers such as pytest."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import uvloop

from pytest_schedtest.kube.tasks import cancel_and_wait

T = TypeVar("T")

_CANCEL_SECONDS = 5


class LoopThread:
    """An event loop in its own thread, so that the proxy keeps serving while a test's own code runs."""

    def __init__(self) -> None:
        self._loop = uvloop.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="schedtest", daemon=True)
        self._thread.start()

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Runs a coroutine on the loop and returns its result. An interruption cancels the coroutine."""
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
        """Calls a function on the loop, so that it does not see the harness's state half changed."""

        async def work() -> T:
            return read()

        return self.run(work())

    def close(self) -> None:
        self.run(_cancel_all_tasks())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def _cancel_all_tasks() -> None:
    await cancel_and_wait(task for task in asyncio.all_tasks() if task is not asyncio.current_task())
    await asyncio.get_running_loop().shutdown_asyncgens()
