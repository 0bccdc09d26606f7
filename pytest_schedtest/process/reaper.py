"""Tells the reaper, a separate process, what to clean up when this process ends for any reason.

The reaper acts when its pipe closes, which the kernel does even after SIGKILL.
"""

import atexit
import json
import os
import secrets
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from pytest_schedtest.kube.process_state import environment
from pytest_schedtest.process import reaper_main

Item = int | Path | tuple[str, ...]
"""A process group to kill, a folder to remove, or a command to run."""

_MARKER_PREFIX = "SCHEDTEST_RUN_"


class Reaper:
    """The thread-safe client of the reaper: a process, started on demand, that cleans up after this one."""

    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self.marker = _MARKER_PREFIX + secrets.token_hex(8).upper()
        """The name of an environment variable. The reaper kills every process that has the variable."""
        self._lock = threading.Lock()
        self._items: set[Item] = set()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        with self._lock:
            if self._process is None:
                self._launch()

    def add(self, item: Item) -> None:
        """Registers a process group to kill, a command to run or a folder to remove (done in that order)."""
        with self._lock:
            self._items.add(item)
            self._send(item, add=True)

    def withdraw(self, item: Item) -> None:
        """Cancels the clean-up of an item that is gone, since its id or name may be reused."""
        with self._lock:
            if item in self._items:
                self._items.remove(item)
                self._send(item, add=False)

    def finish(self) -> None:
        """Makes the reaper clean up now, and waits until it has finished."""
        with self._lock:
            self._items.clear()
            self._close_pipe()

    def reset_after_fork(self) -> None:
        """Closes a forked child's copy of the pipe, which would keep the parent's reaper waiting."""
        if self._process and self._process.stdin:
            self._process.stdin.close()
            self._process.poll()  # Popen learns that the reaper is not our child, and so won't warn.
        self._reset()

    def _send(self, item: Item, *, add: bool) -> None:
        if self._process:
            with suppress(BrokenPipeError):
                self._write(item, add=add)
                return
        self._close_pipe()
        self._launch()

    def _write(self, item: Item, *, add: bool) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.write(json.dumps([add, item], default=str).encode() + b"\n")

    def _launch(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", reaper_main.__file__, f"{self.marker}="],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            # With the marker of an enclosing run, this reaper would be killed before it had cleaned up.
            env={name: value for name, value in environment().items() if not name.startswith(_MARKER_PREFIX)},
            start_new_session=True,
        )
        for item in self._items:
            self._write(item, add=True)

    def _close_pipe(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            process.wait()


REAPER = Reaper()
atexit.register(REAPER.finish)
os.register_at_fork(after_in_child=REAPER.reset_after_fork)
