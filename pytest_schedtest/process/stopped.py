"""Finding out whether a signal such as SIGSTOP has stopped a process."""

import os
from contextlib import suppress
from pathlib import Path

_PROC = Path("/proc")


def has_stopped_process(session: int) -> bool:
    """Whether any process of that session is stopped. Without a /proc, the answer is always no.

    The whole session counts, because a component's command may be a script that starts the real program.
    """
    names = os.listdir(_PROC) if _PROC.is_dir() else []  # noqa: PTH208 - Path objects would triple the cost
    for name in filter(str.isdecimal, names):
        with suppress(OSError):  # The process has exited meanwhile.
            if os.getsid(int(name)) == session and _state(name) == b"T":
                return True
    return False


def _state(pid: str) -> bytes:
    """The state follows the program's name, which is in parentheses and may itself contain some."""
    return (_PROC / pid / "stat").read_bytes().rpartition(b")")[2].split()[0]
