"""Finding the program that `init` is given, and learning its flags from its `--help`."""

import asyncio
import os
import re
import shlex
import shutil
import site
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pytest_schedtest.files.errors import InputError
from pytest_schedtest.process.child import Child, SpawnError, clean_environment
from pytest_schedtest.process.scratch import make_scratch, remove_scratch

HELP_SECONDS = 10.0
CLUSTER_FLAGS = ("kubeconfig", "kube-config", "master")
"""Those that would lead a program past the proxy."""

_MOST_LINES = 5000
_INTERPRETER = re.compile(r"(python|pypy)[\d.]*|node|ruby|perl|java|bash|sh|env|go|uv|cargo")
_FLAG = re.compile(r"(?:^\s*(?:[│|*]\s*)*|\[|, |\| ?|(?<= )(?=--))(--?[a-z][-\w]+)", re.MULTILINE)


@dataclass(frozen=True)
class Help:
    """What a program printed. `ended` is false if it had to be killed."""

    text: str = ""
    ended: bool = True

    def flag(self, *names: str) -> str:
        """The first of these that the program takes, as it spells it. Empty if none."""
        offered = {flag.lstrip("-").replace("_", "-"): flag for flag in _FLAG.findall(self.text)}
        return next((offered[name] for name in names if name in offered), "")

    def is_on_by_default(self, name: str) -> bool:
        """For a switch of a Go program."""
        entry = re.search(rf"^\s*--?{name}\s(?:(?!^\s*-).)*", self.text, re.MULTILINE | re.DOTALL)
        return bool(entry and "(default true)" in entry[0])


def find_command(words: Sequence[str]) -> list[str]:
    """The words, beginning with a program that can be started from this folder. Raises InputError."""
    program, *rest = words
    if "/" not in program and shutil.which(program):
        return list(words)
    if os.path.isfile(program):  # noqa: PTH113 - never raises
        path = program if "/" in program else f"./{program}"
        if program.endswith(".py") and not _is_runnable_script(Path(program)):
            return [sys.executable, path, *rest]
        if not os.access(program, os.X_OK):
            raise InputError(f"{program} is not executable; `chmod +x` it, or put its interpreter before it")
        return [path, *rest]
    if os.path.isdir(program):  # noqa: PTH112 - never raises
        raise InputError(f"{program} is a folder; name the program itself")
    if "/" not in program and (beside := shutil.which(program, path=Path(sys.executable).parent)):
        return [beside, *rest]
    with suppress(ValueError):
        if len(parts := shlex.split(program)) > 1 and (shutil.which(parts[0]) or parts[0].endswith(".py")):
            return find_command([*parts, *rest])
    if "/" in program:
        raise InputError(f"{program} does not exist; build it, or correct the path")
    raise InputError(f"{program!r} is not on PATH or in this folder; install it, or give its path")


def title_of(command: Sequence[str]) -> str:
    """The word that says what is run, which for an interpreter is its script or module."""
    names = (Path(word).name for word in command if not word.startswith("-") and "=" not in word)
    title = next((name for name in names if name != "run" and not _INTERPRETER.fullmatch(name)), "")
    return re.sub(r"\.(py|js|rb|pl|sh|jar|go)$", "", title)


def take_flag(words: list[str], *names: str) -> str | None:
    """Remove a flag that has a value, in either spelling. Returns its last value."""
    value, index = None, 1
    while index < len(words):
        flag, joined, given = words[index].partition("=")
        if flag.startswith("-") and flag.lstrip("-").replace("_", "-") in names:
            del words[index]
            value = given if joined or index == len(words) else words.pop(index)
        else:
            index += 1
    return value


def read_help(command: Sequence[str]) -> Help:
    """A program may ignore `--help` and set to work, so it is shown no cluster. Raises InputError."""
    words = list(command)
    take_flag(words, *CLUSTER_FLAGS, "config")
    home = make_scratch("help")
    try:
        return asyncio.run(_ask([*words, "--help"], home))
    except SpawnError as error:
        raise InputError(str(error)) from None
    finally:
        remove_scratch(home)


async def _ask(words: list[str], home: Path) -> Help:
    (home / "kubeconfig").touch()
    hidden = {"HOME": str(home), "KUBECONFIG": str(home / "kubeconfig"), "PYTHONUSERBASE": site.getuserbase()}
    child = await Child.spawn(words, env=clean_environment() | hidden, log=home / "log")
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(child.wait(), HELP_SECONDS)
        ended = child.status is not None
    finally:
        await child.kill()
    text = "\n".join(child.log.tail(_MOST_LINES))
    return Help(text.partition("Traceback (most recent call last)")[0], ended)


def _is_runnable_script(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return os.access(path, os.X_OK) and file.read(2) == b"#!"
    return False
