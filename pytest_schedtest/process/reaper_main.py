"""The reaper's program: cleans up after the process that holds the other end of its standard input.

Each line of input is a JSON list: whether to add or withdraw, then a process group, a folder or a command.
It runs as a script in isolated mode, so it imports only the standard library.
"""

import json
import os
import select
import shutil
import signal
import stat
import subprocess
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

PROC = Path("/proc")
_COMMAND_SECONDS = 600
_KILL_SECONDS = 10.0  # A process that is stuck in the kernel can't be killed, and must not hang us.


def kill_group(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


def kill_all(groups: Collection[int], mark: str) -> None:
    """Kills process groups, and every process with an environment entry that starts with `mark`."""
    # With /proc, this waits until the processes are gone. Without /proc, only the groups can be found.
    for group in groups:
        kill_group(group)
    deadline = time.monotonic() + _KILL_SECONDS
    while (found := _survivors(groups, mark)) and time.monotonic() < deadline:
        for pid in found:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)
        for pid in found:
            _wait_gone(pid, deadline)


def remove_folder(path: Path) -> None:
    """Removes a folder, even if folders in it were made read-only."""
    shutil.rmtree(path, ignore_errors=True)
    if path.is_dir() and not path.is_symlink():
        _make_writable(path)
        shutil.rmtree(path, ignore_errors=True)


def stat_fields(process: Path) -> list[bytes]:
    """Returns the fields of /proc/PID/stat after the program's name, which may itself contain parentheses."""
    return (process / "stat").read_bytes().rpartition(b")")[2].split()


def _make_writable(folder: Path) -> None:
    with suppress(OSError):
        folder.chmod(stat.S_IRWXU)
        for entry in folder.iterdir():
            if entry.is_dir() and not entry.is_symlink():
                _make_writable(entry)


def _survivors(groups: Collection[int], mark: str) -> list[int]:
    entry = b"\0" + mark.encode()
    found = []
    for folder in PROC.glob("[0-9]*"):
        with suppress(OSError, ValueError):
            state, _, group = stat_fields(folder)[:3]
            if state != b"Z" and (int(group) in groups or entry in b"\0" + (folder / "environ").read_bytes()):
                found.append(int(folder.name))
    return found


def _wait_gone(pid: int, deadline: float) -> None:
    # Without process descriptors, the caller's next scan does the waiting.
    with suppress(AttributeError, OSError), os.fdopen(os.pidfd_open(pid), "rb", buffering=0) as process:
        poller = select.poll()
        poller.register(process, select.POLLIN)
        poller.poll(max(0.0, deadline - time.monotonic()) * 1000)


def main(mark: str) -> None:
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    entries: set[int | str | tuple[str, ...]] = set()
    for line in sys.stdin.buffer:
        with suppress(ValueError):  # The writer was killed in the middle of its last line.
            add, item = json.loads(line)
            (entries.add if add else entries.discard)(tuple(item) if isinstance(item, list) else item)
    kill_all({item for item in entries if isinstance(item, int)}, mark)
    for command in (item for item in entries if isinstance(item, tuple)):
        with suppress(OSError, subprocess.SubprocessError):
            subprocess.run(command, stdin=subprocess.DEVNULL, timeout=_COMMAND_SECONDS, check=False)
    for item in entries:
        if isinstance(item, str):
            remove_folder(Path(item))


if __name__ == "__main__":
    main(sys.argv[1])
