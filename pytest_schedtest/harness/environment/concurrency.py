"""Makes many API calls at once."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import Any

_PARALLEL = 16


async def run_concurrently(jobs: Iterable[Awaitable[Any]]) -> None:
    """Awaits the jobs, 16 at a time. After an error, starts no more, and raises it when the rest end."""
    queue = iter(jobs)
    errors: list[Exception] = []

    async def work() -> None:
        try:
            while not errors and (job := next(queue, None)):
                await job
        except Exception as error:  # noqa: BLE001 - it is raised below
            errors.append(error)

    await asyncio.gather(*(work() for _ in range(_PARALLEL)))
    if errors:
        raise errors[0]
