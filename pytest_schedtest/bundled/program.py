"""Process set-up that the bundled components share: logging, garbage collection and signals."""

import asyncio
import gc
import logging
import signal
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

import uvloop

T = TypeVar("T")


def set_up_logging(*, verbose: bool) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("pytest_schedtest").setLevel(logging.DEBUG if verbose else logging.INFO)


def tune_garbage_collector() -> None:
    """Makes garbage collection rarer, as the defaults keep scanning the many long-lived cached objects."""
    gc.set_threshold(50_000, 20, 100)


def run_until_signalled(work: Coroutine[Any, Any, T]) -> T | None:
    """Runs `work`, or returns None if SIGTERM or SIGINT cancels it. Later signals don't stop its clean-up."""
    return uvloop.run(_until_signalled(work))


async def _until_signalled(work: Coroutine[Any, Any, T]) -> T | None:
    task = asyncio.create_task(work, name="main")
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, lambda: task.cancelling() or task.cancel())
    with suppress(asyncio.CancelledError):
        return await task
    return None
