"""Runs a child process, and cleans up everything that it starts."""

import asyncio
import errno
import os
import secrets
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pytest_schedtest.kube.process_state import environment, find_program, working_folder
from pytest_schedtest.process.log import Log
from pytest_schedtest.process.reaper import REAPER
from pytest_schedtest.process.reaper_main import kill_all, kill_group

_LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")
_EXEC_ERRORS: dict[int | None, str] = {
    errno.EACCES: "it is not an executable file; name the program itself, or `chmod +x` it",
    errno.ENOEXEC: "it is not a program for this machine; rebuild it, or give a script a '#!' line",
}


class SpawnError(Exception):
    """A program could not be started. The message says how to fix the problem."""


class Child:
    """A child process in its own process group. When the child exits, its descendants are killed."""

    def __init__(self, process: subprocess.Popen[bytes], log: Log, mark: str) -> None:
        self.log = log
        self.pid = process.pid
        self._process = process
        self._exited = asyncio.Event()
        REAPER.add(self.pid)
        # asyncio's subprocesses are not used, because they warn or hang if the loop closes first.
        loop = asyncio.get_running_loop()
        threading.Thread(
            target=self._wait_in_thread, args=(loop, mark), name=f"child-{self.pid}", daemon=True
        ).start()

    @classmethod
    async def spawn(
        cls, argv: Sequence[str], *, env: Mapping[str, str], log: Path, cwd: Path | None = None
    ) -> "Child":
        """Starts a program from the PATH of `env`, and appends its output to `log`."""
        REAPER.start()
        token = secrets.token_hex(8)
        process = _launch(argv, {**env, REAPER.marker: token}, log, working_folder() / (cwd or ""))
        return cls(process, Log(log), f"{REAPER.marker}={token}")

    @property
    def status(self) -> int | None:
        """The exit status, or minus the signal that killed the process. None while the process runs."""
        return self._process.returncode

    async def wait(self) -> int:
        await self._exited.wait()
        return self._process.returncode

    async def kill(self) -> None:
        """Sends SIGKILL, and returns when the child and its descendants are gone."""
        if self.status is None:
            kill_group(self.pid)
        await self._exited.wait()

    async def terminate(self, grace: float) -> None:
        """Sends SIGTERM, and then SIGKILL after `grace` seconds."""
        if self.status is None:
            with suppress(ProcessLookupError, TimeoutError):
                os.kill(self.pid, signal.SIGTERM)
                await asyncio.wait_for(self._exited.wait(), grace)
        await self.kill()

    def _wait_in_thread(self, loop: asyncio.AbstractEventLoop, mark: str) -> None:
        try:
            self._process.wait()
            kill_all({self.pid}, mark)
            REAPER.withdraw(self.pid)
        finally:
            with suppress(RuntimeError):  # The loop has closed, so nobody is waiting.
                loop.call_soon_threadsafe(self._exited.set)


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    try:
        return f"was killed by {signal.Signals(-status).name}"
    except ValueError:
        return f"was killed by signal {-status}"


def clean_environment() -> dict[str, str]:
    """Returns the environment without the variables that name a cluster, and with loopback in NO_PROXY."""
    env = {
        name: value
        for name, value in environment().items()
        if name not in ("KUBECONFIG", "KUBERNETES_MASTER") and not name.startswith("KUBERNETES_SERVICE_")
    }
    # Programs differ on which spelling wins, so both get the same list.
    listed = f"{env.get('NO_PROXY', '')},{env.get('no_proxy', '')}".split(",")
    hosts = dict.fromkeys(filter(None, [*map(str.strip, listed), *_LOOPBACK_HOSTS]))
    env["NO_PROXY"] = env["no_proxy"] = "*" if "*" in hosts else ",".join(hosts)
    return env


def _launch(argv: Sequence[str], env: Mapping[str, str], log: Path, cwd: Path) -> subprocess.Popen[bytes]:
    if not argv or not argv[0]:
        raise SpawnError("the command is empty; name a program")
    if not (os.access(cwd, os.X_OK) and cwd.is_dir()):
        raise SpawnError(
            f"can't run {argv[0]} in {cwd}: no such folder can be entered; create it, or fix `cwd`"
        )
    program = find_program(argv[0], env, cwd)
    if program is None:
        remedy = "install it, or give its full path"
        if " " in argv[0]:
            remedy = "write the program and each argument as separate list items"
        raise SpawnError(f"can't run {argv[0]}: it is not on PATH; {remedy}")
    with log.open("ab") as output:
        try:
            return subprocess.Popen(
                argv,
                executable=program,
                env=env,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except OSError as error:
            raise SpawnError(f"can't run {argv[0]}: {_explain(error, Path(program))}") from None
        except ValueError as error:
            raise SpawnError(f"can't run {argv[0]}: {error}; fix its arguments or environment") from None


def _explain(error: OSError, program: Path) -> str:
    if error.errno != errno.ENOENT:
        return _EXEC_ERRORS.get(error.errno, f"{error.strerror}; check the command")
    if program.exists():
        return "the interpreter or loader that it names is missing; install that, or fix its '#!' line"
    return f"{program} does not exist; build it, or correct the path"
