"""Finds and runs kind and a container engine."""

import asyncio
import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.binaries import find_kind, release_of
from pytest_schedtest.files.errors import InputError
from pytest_schedtest.kube.versions import Version, format_version
from pytest_schedtest.process.child import Child, SpawnError, clean_environment, describe_exit
from pytest_schedtest.process.scratch import scratch_folder

_ENGINES = ("docker", "podman", "nerdctl")
_PROVIDER = "KIND_EXPERIMENTAL_PROVIDER"
_ANSWER_SECONDS = 8
_FOLLOW_SECONDS = 0.5
_MAX_LINES = 10_000


@dataclass(frozen=True)
class KindTools:
    """Runs kind and the container engine. `engine` is the name of a program on PATH."""

    kind: str
    engine: str

    @property
    def environment(self) -> dict[str, str]:
        """The environment variables that make kind use `engine`."""
        return {} if self.engine == "docker" else {_PROVIDER: self.engine}

    async def run(self, argv: Sequence[str], say: Callable[[str], None] | None = None) -> str:
        """Runs a command and returns its output. `say` gets each line as it comes. Raises ClusterError."""
        with scratch_folder("tool") as folder:
            try:
                child = await Child.spawn(
                    argv, env=clean_environment() | self.environment, log=folder / "log"
                )
            except SpawnError as error:
                raise ClusterError(str(error)) from None
            try:
                await (_follow(child, say) if say else child.wait())
            finally:
                await child.kill()
            if child.status:
                what = " ".join([Path(argv[0]).name, *argv[1:3]])
                raise ClusterError("\n".join([f"`{what}` {describe_exit(child.status)}", *child.log.tail()]))
            return child.log.path.read_text(errors="replace")


def find_tools(scale: float, oldest_kind: Version) -> KindTools:
    """Finds a container engine, or raises InputError. Then finds kind, which may block on a download."""
    engine = find_engine(scale)
    kind = shutil.which("kind") or str(find_kind())
    if oldest_kind and (version := release_of(Path(kind))) < oldest_kind:
        raise InputError(
            f"{kind} is kind {format_version(version)}, and this release's node image needs "
            f"{format_version(oldest_kind)} or later; put a newer kind on PATH"
        )
    return KindTools(kind, engine)


def find_engine(scale: float) -> str:
    """Returns the first container engine that answers. Raises InputError."""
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


async def _follow(child: Child, say: Callable[[str], None]) -> None:
    """Passes each new line of the child's log to `say`, until the child has exited."""
    passed_on, has_exited = 0, False
    while not has_exited:
        with suppress(TimeoutError):
            await asyncio.wait_for(child.wait(), _FOLLOW_SECONDS)
            has_exited = True
        lines = child.log.tail(_MAX_LINES)
        for line in filter(None, lines[passed_on:]):
            say(line)
        passed_on = len(lines)
