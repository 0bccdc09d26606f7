"""Finding and running kind and a container engine."""

import asyncio
import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.binaries import find_kind
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.process.child import Child, SpawnError, clean_environment, describe_exit
from pytest_schedtest.process.scratch import make_scratch, remove_scratch

_ENGINES = ("docker", "podman", "nerdctl")
_PROVIDER = "KIND_EXPERIMENTAL_PROVIDER"
_ANSWER_SECONDS = 8
_FOLLOW_SECONDS = 0.5
_MOST_LINES = 10_000


@dataclass(frozen=True)
class Tools:
    """`engine` is the name of a program on PATH."""

    kind: str
    engine: str

    @property
    def environment(self) -> dict[str, str]:
        """So that kind uses the engine that was found to work."""
        return {} if self.engine == "docker" else {_PROVIDER: self.engine}

    async def run(self, argv: Sequence[str], say: Callable[[str], None] | None = None) -> str:
        """Its output, each line of which goes to `say` as it comes. Raises ClusterError."""
        folder = make_scratch("tool")
        log = folder / "log"
        try:
            child = await Child.spawn(argv, env=clean_environment() | self.environment, log=log)
            try:
                await _follow(child, say)
            finally:
                await child.kill()
            if child.status:
                what = " ".join([Path(argv[0]).name, *argv[1:3]])
                raise ClusterError("\n".join([f"`{what}` {describe_exit(child.status)}", *child.log.tail()]))
            return log.read_text(errors="replace")
        except SpawnError as error:
            raise ClusterError(str(error)) from None
        finally:
            remove_scratch(folder)


def find_tools(scale: float) -> Tools:
    """Raises InputError at once if no engine works. May then block on a download of kind."""
    engine = find_engine(scale)
    return Tools(shutil.which("kind") or str(find_kind()), engine)


def find_engine(scale: float) -> str:
    """The first that answers. Raises InputError."""
    problems = []
    for engine in [os.environ[_PROVIDER]] if os.environ.get(_PROVIDER) else _ENGINES:
        if not (problem := _problem(engine, _ANSWER_SECONDS * scale)):
            return engine
        problems.append(problem)
    raise InputError(
        f"kind needs a container engine, and none works here ({'; '.join(problems)}). "
        "Start Docker or Podman, or use --schedtest-cluster=local, which needs neither"
    )


def _problem(engine: str, seconds: float) -> str:
    if not shutil.which(engine):
        return f"{engine} is not on PATH"
    try:
        done = subprocess.run(
            [engine, "ps"], stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, check=False
        )
    except subprocess.TimeoutExpired:
        return f"{engine} did not answer within {seconds:g}s"
    except OSError as error:
        return f"{engine} can't be run: {error.strerror}"
    said = done.stderr.decode(errors="replace").strip().partition("\n")[0][:200]
    return f"{engine}: {said or describe_exit(done.returncode)}" if done.returncode else ""


async def _follow(child: Child, say: Callable[[str], None] | None) -> None:
    ended, shown = asyncio.ensure_future(child.wait()), 0
    try:
        while True:
            is_over = bool((await asyncio.wait([ended], timeout=_FOLLOW_SECONDS if say else None))[0])
            lines = child.log.tail(_MOST_LINES) if say else []
            for line in filter(None, lines[shown:]) if say else ():
                say(line)  # type: ignore[misc]
            shown = len(lines)
            if is_over:
                return
    finally:
        ended.cancel()
