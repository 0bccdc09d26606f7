"""Finds the program that `init` is given, and learns its flags from its `--help`."""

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
"""The flags that would connect a program to a cluster directly, and not through the proxy."""

_MAX_LINES = 5000
_INTERPRETER = re.compile(r"(python|pypy)[\d.]*|node|ruby|perl|java|bash|sh|env|go|uv|cargo")
_FLAG = re.compile(r"(?:^\s*(?:[│|*]\s*)*|\[|, |\| ?|(?<= )(?=--))(--?[a-z][-\w]+)", re.MULTILINE)


@dataclass(frozen=True)
class HelpText:
    """Holds what a program printed for `--help`. `exited` is False if it had to be killed."""

    text: str = ""
    exited: bool = True

    def flag(self, *names: str) -> str:
        """Returns the first of these flags that the program takes, in the program's spelling, or ''."""
        offered = {flag.lstrip("-").replace("_", "-"): flag for flag in _FLAG.findall(self.text)}
        return next((offered[name] for name in names if name in offered), "")

    def is_on_by_default(self, name: str) -> bool:
        """Returns whether the help text shows `(default true)` for the flag, as Go's flag packages do."""
        entry = re.search(rf"^\s*--?{name}\s(?:(?!^\s*-).)*", self.text, re.MULTILINE | re.DOTALL)
        return bool(entry and "(default true)" in entry[0])


def find_command(words: Sequence[str]) -> list[str]:
    """Returns the command, with a program that can be started from this folder. Raises InputError."""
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
    """Returns the name of what is run. For an interpreter, that is the name of its script or module."""
    names = (Path(word).name for word in command if not word.startswith("-") and "=" not in word)
    title = next((name for name in names if name != "run" and not _INTERPRETER.fullmatch(name)), "")
    return re.sub(r"\.(py|js|rb|pl|sh|jar|go)$", "", title)


def take_flag(words: list[str], *names: str) -> str | None:
    """Removes each `--flag=VALUE` and `--flag VALUE` of these names, and returns the last value."""
    value, index = None, 1
    while index < len(words):
        flag, joined, given = words[index].partition("=")
        if flag.startswith("-") and flag.lstrip("-").replace("_", "-") in names:
            del words[index]
            value = given if joined or index == len(words) else words.pop(index)
        else:
            index += 1
    return value


def flag_value(words: Sequence[str], name: str) -> str | None:
    return take_flag(list(words), name)


def read_help(command: Sequence[str]) -> HelpText:
    """Runs the program with `--help` and no cluster, in case it starts working. Raises InputError."""
    words = list(command)
    take_flag(words, *CLUSTER_FLAGS, "config")
    home = make_scratch("help")
    try:
        return asyncio.run(_run_for_help([*words, "--help"], home))
    except SpawnError as error:
        raise InputError(str(error)) from None
    finally:
        remove_scratch(home)


async def _run_for_help(words: list[str], home: Path) -> HelpText:
    (home / "kubeconfig").touch()
    env = {"HOME": str(home), "KUBECONFIG": str(home / "kubeconfig"), "PYTHONUSERBASE": site.getuserbase()}
    child = await Child.spawn(words, env=clean_environment() | env, log=home / "log")
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(child.wait(), HELP_SECONDS)
        exited = child.status is not None
    finally:
        await child.kill()
    text = "\n".join(child.log.tail(_MAX_LINES))
    return HelpText(text.partition("Traceback (most recent call last)")[0], exited)


def _is_runnable_script(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return os.access(path, os.X_OK) and file.read(2) == b"#!"
    return False
