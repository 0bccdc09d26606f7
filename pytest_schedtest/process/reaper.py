"""Tells a separate process what to clean up when this one ends, however it ends.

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
Entry = int | str | tuple[str, ...]

_MARKER_PREFIX = "SCHEDTEST_RUN_"


class Reaper:
    """The link to one reaper, which starts when it is first needed. Any thread may use it."""

    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self.marker = _MARKER_PREFIX + secrets.token_hex(8).upper()
        """The reaper kills every process that has this environment variable."""
        self._lock = threading.Lock()
        self._held: set[Entry] = set()
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        with self._lock:
            if self._process is None:
                self._launch()

    def add(self, item: Item) -> None:
        """Have a process group killed, a command run, or a folder removed, in that order."""
        entry = _entry(item)
        with self._lock:
            self._held.add(entry)
            self._tell(entry, add=True)

    def withdraw(self, item: Item) -> None:
        """Forget what is gone, since its id or name may be given to something else."""
        entry = _entry(item)
        with self._lock:
            if entry in self._held:
                self._held.remove(entry)
                self._tell(entry, add=False)

    def finish(self) -> None:
        """Clean up now, and wait until that is done."""
        with self._lock:
            self._held.clear()
            self._hang_up()

    def disown(self) -> None:
        """After a fork: the copy of the pipe must not keep the parent's reaper waiting."""
        if self._process and self._process.stdin:
            self._process.stdin.close()
            self._process.poll()  # Finds that it is not our child, and so won't warn that it still runs.
        self._reset()

    def _tell(self, entry: Entry, *, add: bool) -> None:
        if self._process:
            with suppress(BrokenPipeError):
                self._write(entry, add=add)
                return
        self._hang_up()
        self._launch()

    def _write(self, entry: Entry, *, add: bool) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.write(json.dumps([add, entry]).encode() + b"\n")

    def _launch(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", reaper_main.__file__, f"{self.marker}="],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            # With the marker of an enclosing run, it would be killed before it had done its work.
            env={name: value for name, value in environment().items() if not name.startswith(_MARKER_PREFIX)},
            start_new_session=True,
        )
        for entry in self._held:
            self._write(entry, add=True)

    def _hang_up(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            process.wait()


def _entry(item: Item) -> Entry:
    return str(item) if isinstance(item, Path) else item


REAPER = Reaper()
atexit.register(REAPER.finish)
os.register_at_fork(after_in_child=REAPER.disown)
