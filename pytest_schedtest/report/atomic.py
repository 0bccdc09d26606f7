"""Writes a file so that a reader sees all of it or none of it."""

import secrets
from pathlib import Path


def write_atomically(path: Path, text: str, *, overwrite: bool = True) -> None:
    """Writes a file by rename, so that a failed write leaves the old file intact. Creates missing folders."""
    temporary = path.with_name(f".schedtest-{secrets.token_hex(4)}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace")
        if not overwrite:
            path.touch(exist_ok=False)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
