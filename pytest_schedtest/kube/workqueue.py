"""A controller's queue of keys to reconcile."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable, Iterator
from typing import Generic, TypeVar

from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.limits import pauses

K = TypeVar("K", bound=Hashable)

_log = logging.getLogger(__name__)


class WorkQueue(Generic[K]):
    """A controller's queue: deduplicates keys, gives a key to one worker at a time, and retries errors."""

    def __init__(self, name: str, *, longest_pause: float = 5.0) -> None:
        self._name = name
        self._longest_pause = longest_pause
        self._ready: asyncio.Queue[K] = asyncio.Queue()
        self._due: set[K] = set()
        self._busy: set[K] = set()
        self._timers: dict[K, asyncio.TimerHandle] = {}
        self._pauses: dict[K, Iterator[float]] = {}

    def add(self, key: K) -> None:
        if timer := self._timers.pop(key, None):
            timer.cancel()
        if key not in self._due:
            self._due.add(key)
            if key not in self._busy:
                self._ready.put_nowait(key)

    async def run(self, work: Callable[[K], Awaitable[float | None]], *, workers: int = 1) -> None:
        """Processes keys until it is cancelled. `work` may return a delay after which to requeue its key."""
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(workers):
                    group.create_task(self._serve(work), name=self._name)
        finally:
            while self._timers:
                self._timers.popitem()[1].cancel()

    async def _serve(self, work: Callable[[K], Awaitable[float | None]]) -> None:
        while True:
            key = await self._ready.get()
            self._due.discard(key)
            self._busy.add(key)
            try:
                again = await work(key)
                self._pauses.pop(key, None)
            except Exception as error:  # noqa: BLE001 - an error for one key must not stop the others
                trace = None if isinstance(error, KubeError) else error
                _log.warning("%s %s will be tried again: %s", self._name, key, error, exc_info=trace)
                again = next(self._pauses.setdefault(key, pauses(longest=self._longest_pause)))
            self._busy.discard(key)
            if key in self._due:
                self._ready.put_nowait(key)
            elif again is not None:
                self._timers[key] = asyncio.get_running_loop().call_later(again, self.add, key)
