"""Private temporary folders. The reaper process removes any that are left when this process ends."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_schedtest.kube.process_state import temporary_folder
from pytest_schedtest.process.reaper import REAPER
from pytest_schedtest.process.reaper_main import remove_folder


def make_scratch(label: str) -> Path:
    safe = re.sub(r"[^A-Za-z0-9_.-]+", "-", label)[:40]
    path = temporary_folder() / f"schedtest-{safe}-{secrets.token_hex(6)}"
    REAPER.add(path)  # This comes first, so that a kill can never leave the folder behind.
    try:
        path.mkdir(mode=0o700)
    except OSError:
        REAPER.withdraw(path)
        raise
    return path


@contextmanager
def scratch_folder(label: str) -> Iterator[Path]:
    path = make_scratch(label)
    try:
        yield path
    finally:
        remove_scratch(path)


def remove_scratch(path: Path) -> None:
    remove_folder(path)
    if not path.exists():
        REAPER.withdraw(path)
