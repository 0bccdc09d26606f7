"""Finds out whether a signal such as SIGSTOP has stopped a process."""

import os
from contextlib import suppress

from pytest_schedtest.process.reaper_main import PROC, stat_fields


def has_stopped_process(session: int) -> bool:
    """Returns whether a signal has stopped any process of a Unix session. Returns False without /proc."""
    # The whole session counts, because a component's command may be a script that starts the real program.
    names = os.listdir(PROC) if PROC.is_dir() else []  # noqa: PTH208 - Path objects would triple the cost
    for name in filter(str.isdecimal, names):
        with suppress(OSError):  # The process has exited meanwhile.
            if os.getsid(int(name)) == session and stat_fields(PROC / name)[0] == b"T":
                return True
    return False
