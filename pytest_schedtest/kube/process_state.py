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
from typing import Generic, TypeVar

T = TypeVar("T")


class _Copied(Generic[T]):
    """Call it for the value: the present one on the thread that took the copy, and the copy elsewhere."""

    def __init__(self, read: Callable[[], T]) -> None:
        self._read = read
        self._copy: tuple[threading.Thread, T] | None = None
        _ALL.append(self.take_copy)

    def __call__(self) -> T:
        copy = self._copy
        if copy is None or copy[0] is threading.current_thread():
            return self._read()
        return copy[1]

    def take_copy(self) -> Callable[[], None]:
        previous = self._copy
        with suppress(OSError):  # Whoever needs the value gets the error.
            self._copy = (threading.current_thread(), self._read())

        def undo() -> None:
            self._copy = previous

        return undo


_ALL: list[Callable[[], Callable[[], None]]] = []


def take_copy() -> Callable[[], None]:
    """Give other threads this thread's present values. Returns a function that undoes it."""
    undo_steps = [take() for take in _ALL]

    def undo() -> None:
        for step in undo_steps:
            step()

    return undo


@_Copied
def environment() -> Mapping[str, str]:
    return MappingProxyType(dict(os.environ))


@_Copied
def working_folder() -> Path:
    return Path.cwd()


@_Copied
def temporary_folder() -> Path:
    return Path(tempfile.gettempdir()).resolve()


@_Copied
def user_name() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "someone"


@_Copied
def system_authorities() -> ssl.DefaultVerifyPaths:
    """Where the certificate authorities that this machine trusts are."""
    return ssl.get_default_verify_paths()


def find_program(name: str, env: Mapping[str, str], folder: Path) -> str | None:
    """The full path of a command that is to run in `folder`, or None if it is not on the PATH of `env`.

    Give it to `subprocess` as `executable`. Its own search swaps the warning filters of all threads.
    """
    if os.sep in name:
        return str(folder / name)
    path = os.pathsep.join(str(folder / entry) for entry in env.get("PATH", os.defpath).split(os.pathsep))
    # A file that is not executable comes second, so that the error can say what is wrong with it.
    return shutil.which(name, path=path) or shutil.which(name, os.F_OK, path=path)
