"""The environment and the working folder, for code that may run beside pytest's thread.

pytest and its tests change both at any time. Once `take_copy` has been called, every other thread gets the
copy from the functions here. Code that can run on such a thread must use them in place of `os.environ`,
`Path.cwd`, `tempfile`'s default folder and a subprocess's inherited environment or folder.
"""

import getpass
import os
import shutil
import ssl
import tempfile
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar, cast

T = TypeVar("T")


_readers: list[Callable[[], Any]] = []
_copies: list[tuple[threading.Thread, dict[Callable[[], Any], Any]]] = []
"""A stack, with the thread that took each copy and the value of each reader."""


def take_copy() -> Callable[[], None]:
    """Copies this thread's environment and working folder for other threads. Returns an undo function."""
    values = {}
    for read in _readers:
        with suppress(OSError):  # The error is raised later, to the code that needs the value.
            values[read] = read()
    _copies.append((threading.current_thread(), values))

    def undo() -> None:
        _copies.pop()

    return undo


def _copied(read: Callable[[], T]) -> Callable[[], T]:
    """Wraps `read` so that threads other than the caller of `take_copy` get the copied value."""

    def get() -> T:
        for thread, values in _copies[::-1]:
            if read in values:
                return read() if thread is threading.current_thread() else cast("T", values[read])
        return read()

    _readers.append(read)
    return get


@_copied
def environment() -> Mapping[str, str]:
    return MappingProxyType(dict(os.environ))


@_copied
def working_folder() -> Path:
    return Path.cwd()


@_copied
def temporary_folder() -> Path:
    return Path(tempfile.gettempdir()).resolve()


@_copied
def user_name() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "someone"


@_copied
def system_authorities() -> ssl.DefaultVerifyPaths:
    """Returns the location of the certificate authorities that this machine trusts."""
    return ssl.get_default_verify_paths()


def find_program(name: str, env: Mapping[str, str], folder: Path) -> str | None:
    """Returns the full path of a command that is to run in `folder`, or None if it is not on `env`'s PATH.

    Give it to `subprocess` as `executable`. The search in `subprocess` swaps the warning filters of all
    threads.
    """
    if os.sep in name:
        return str(folder / name)
    path = os.pathsep.join(str(folder / entry) for entry in env.get("PATH", os.defpath).split(os.pathsep))
    # A file that is not executable comes second, so that the error can say what is wrong with it.
    return shutil.which(name, path=path) or shutil.which(name, os.F_OK, path=path)
