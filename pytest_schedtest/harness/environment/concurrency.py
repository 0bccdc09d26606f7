"""Makes many API calls at once."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import Any

_PARALLEL = 16


async def run_concurrently(jobs: Iterable[Awaitable[Any]]) -> None:
    """Does the jobs, a few at a time. After an error, those under way finish and no more begin."""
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
