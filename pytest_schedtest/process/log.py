"""Reads the end of a process's log, without terminal escape sequences."""

import os
import re
from pathlib import Path

MAX_LINE_LENGTH = 500

_BLOCK = 64 * 1024
_MAX_READ = 64 * _BLOCK
_ESCAPES = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]"
_UNPRINTABLE = re.compile(rf"{_ESCAPES}|[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


class Log:
    """Reads a file that a process appends to. A file that does not exist reads as empty."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def size(self) -> int:
        try:
            return self.path.stat().st_size
        except OSError:
            return 0

    def tail(self, lines: int = 20, *, since: int = 0) -> list[str]:
        """Returns the log's last lines, after the byte offset `since`, which is an earlier `size()`."""
        if lines <= 0:
            return []
        try:
            end = self._read_end(lines, since)
        except OSError:
            return []
        return [_printable(line) for line in end.splitlines()[-lines:]]

    def _read_end(self, lines: int, since: int) -> bytes:
        end = b""
        with self.path.open("rb") as file:
            position = file.seek(0, os.SEEK_END)
            floor = max(since, position - _MAX_READ, 0)
            while position > floor and end.count(b"\n") <= lines:
                length = min(_BLOCK, position - floor)
                position = file.seek(position - length)
                end = file.read(length) + end
        return end


def _printable(line: bytes) -> str:
    text = _UNPRINTABLE.sub("", line.decode(errors="replace")).rstrip()
    return text if len(text) <= MAX_LINE_LENGTH else text[: MAX_LINE_LENGTH - 3] + "..."
