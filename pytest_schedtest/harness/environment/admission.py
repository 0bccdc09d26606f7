"""Repeats a write while the API server's admission plugins are behind the cluster's state."""

import time
from collections.abc import Awaitable, Callable

from pytest_schedtest.kube.errors import ApiError
from pytest_schedtest.kube.objects import Obj

ADMISSION_SECONDS = 3

# The API server tells these from other refusals only in its message.
_WEBHOOK_DOWN = "failed calling webhook"
_UNKNOWN_CLASS = "no PriorityClass with name"


def is_webhook_down(error: ApiError) -> bool:
    return _WEBHOOK_DOWN in str(error)


async def when_admitted(write: Callable[[], Awaitable[Obj]], scale: float) -> Obj:
    """Performs a write. Admission may not yet know a new PriorityClass, or that a webhook was removed."""
    deadline = time.monotonic() + ADMISSION_SECONDS * scale
    while True:
        try:
            return await write()
        except ApiError as error:
            if not (is_webhook_down(error) or _UNKNOWN_CLASS in str(error)) or time.monotonic() > deadline:
                raise
