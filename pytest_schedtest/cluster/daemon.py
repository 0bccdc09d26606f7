"""Starts, monitors and stops one process of a control plane."""

import asyncio
import http.client
import platform
import threading
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import cast

import polling2

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.process.child import Child, SpawnError, clean_environment, describe_exit

START_SECONDS = 120

_POLL_SECONDS = 0.05
"""Each probe is a TLS handshake, so more of them would slow the start that they wait for."""
_PROBE_SECONDS = 5


class Daemon:
    """Runs one control plane program, such as etcd, with `folder` as its working folder, HOME and TMPDIR."""

    def __init__(self, program: Path, folder: Path, on_death: Callable[[], None]) -> None:
        self.name = program.name
        self.child: Child | None = None
        self._program = program
        self._folder = folder
        self._on_death = on_death
        self._watcher: asyncio.Task[None] | None = None

    async def start(self, flags: Mapping[str, object], is_ready: Callable[[], bool]) -> None:
        """Starts the program, and waits until it is ready. Call `stop` later, even after an error."""
        await self.spawn(flags)
        await self.wait_until(is_ready)

    async def spawn(self, flags: Mapping[str, object]) -> None:
        argv = [str(self._program), *(f"--{name}={value}" for name, value in flags.items())]
        log = self._folder / f"{self.name}.log"
        log.unlink(missing_ok=True)
        try:
            self.child = await Child.spawn(argv, env=self._environment(), log=log, cwd=self._folder)
        except SpawnError as error:
            raise ClusterError(str(error)) from None

    async def wait_until(self, is_ready: Callable[[], bool]) -> None:
        """Polls `is_ready` in a thread. From the first success on, an exit of the program is a fault."""
        child, abandoned = cast("Child", self.child), threading.Event()
        try:
            await asyncio.to_thread(
                polling2.poll,
                lambda: abandoned.is_set() or child.status is not None or is_ready(),
                step=_POLL_SECONDS,
                timeout=START_SECONDS,
            )
        except polling2.TimeoutException:
            raise ClusterError(self.report(f"was not ready within {START_SECONDS}s")) from None
        finally:
            abandoned.set()
        if child.status is not None:
            raise ClusterError(self.report(f"{describe_exit(child.status)} at start"))
        self._watcher = self._watcher or asyncio.create_task(self._watch(child), name=f"watch {self.name}")

    async def read_version(self) -> str:
        """Returns what the program prints for --version."""
        log = self._folder / f"{self.name}.version"
        child = await Child.spawn([str(self._program), "--version"], env=self._environment(), log=log)
        try:
            await asyncio.wait_for(child.wait(), START_SECONDS)
        except TimeoutError:
            raise ClusterError(self.report(f"was not ready within {START_SECONDS}s")) from None
        finally:
            await child.kill()
        return "\n".join(child.log.tail())

    async def stop(self) -> None:
        if self._watcher:
            self._watcher.cancel()
            self._watcher = None
        if self.child:
            await self.child.kill()

    def fault(self) -> str:
        """Returns a message if the process exited between becoming ready and `stop`, or else ""."""
        if self._watcher and self.child and self.child.status is not None:
            return self.report(describe_exit(self.child.status))
        return ""

    def report(self, what: str) -> str:
        """Returns a message that says `what` happened to the process, with the end of its log."""
        lines = self.child.log.tail() if self.child else []
        if not lines:
            return f"{self.name} {what}, and logged nothing"
        return "\n  ".join([f"{self.name} {what}. Its log ends:", *lines])

    async def _watch(self, child: Child) -> None:
        await child.wait()
        self._on_death()

    def _environment(self) -> dict[str, str]:
        # etcd takes every ETCD_ variable for a flag.
        env = {name: value for name, value in clean_environment().items() if not name.startswith("ETCD_")}
        if platform.machine() in ("aarch64", "arm64"):
            env["ETCD_UNSUPPORTED_ARCH"] = "arm64"  # Before 3.5, it won't start there without this.
        # Beside other workers' control planes, a further thread only spins on a core that they could use.
        if "PYTEST_XDIST_WORKER" in env:
            env = {"GOMAXPROCS": "1", "GOGC": "200"} | env
        return env | {"HOME": str(self._folder), "TMPDIR": str(self._folder)}


def probe(endpoint: Endpoint, path: str) -> bytes:
    """Makes a blocking GET request. Returns the body if it succeeds, and otherwise empty bytes."""
    host = endpoint.url.removeprefix("https://")
    headers = {"Authorization": f"Bearer {endpoint.token}"} if endpoint.token else {}
    try:
        with closing(http.client.HTTPSConnection(host, timeout=_PROBE_SECONDS, context=endpoint.tls)) as link:
            link.request("GET", path, headers=headers)
            with link.getresponse() as response:
                return response.read() if response.status == 200 else b""
    except (OSError, http.client.HTTPException):
        return b""
