"""Creates and deletes a kind cluster."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import orjson

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.kind.config import with_api_settings
from pytest_schedtest.cluster.kind.host import KindHost
from pytest_schedtest.cluster.kind.tools import KindTools
from pytest_schedtest.cluster.shared.cluster import SharedCluster
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.kubeconfig import load_endpoint
from pytest_schedtest.kube.limits import back_off
from pytest_schedtest.kube.objects import Obj, name_of
from pytest_schedtest.kube.resources import NODES
from pytest_schedtest.process.reaper import REAPER
from pytest_schedtest.process.scratch import make_scratch, remove_scratch

_CONTROL_PLANE = "node-role.kubernetes.io/control-plane"
_READY_SECONDS = 120
_CHECK_SECONDS = 2.0
_LONGEST_SILENCE = 10.0


@dataclass(frozen=True)
class KindOptions:
    """The settings for creating a kind cluster. An empty `image` leaves that to `config`."""

    tools: KindTools
    config: Obj
    image: str
    logs: Path


class KindCluster(SharedCluster):
    """Creates a kind cluster with a unique name. If this process dies, the reaper deletes the cluster."""

    def __init__(
        self, options: KindOptions, *, bin_dir: Path | None, scale: float, say: Callable[[str], None]
    ) -> None:
        super().__init__(bin_dir, scale, say)
        self.name = f"schedtest-{self.run}"
        self._options = options
        self._logs = options.logs / self.name
        self._folder: Path | None = None
        self._has_failed = False

    async def start(self) -> None:
        self._folder = folder = make_scratch("kind")
        config = with_api_settings(self._options.config, self.api_settings)
        (folder / "config.json").write_bytes(orjson.dumps(config))
        REAPER.add(self._delete_command(folder))
        flags = [
            f"--config={folder / 'config.json'}",
            f"--wait={_READY_SECONDS * self._scale:.0f}s",
            "--retain",
        ]
        if self._options.image:
            flags.append(f"--image={self._options.image}")
        try:
            await self._options.tools.run(self._kind("create", folder, *flags), self._progress)
            self.kubeconfig = folder / "kubeconfig"
            client = await self._connect(load_endpoint(str(self.kubeconfig)))
            nodes, _ = await client.read_all(NODES)
            nodes.sort(key=lambda node: _CONTROL_PLANE in node["metadata"]["labels"])  # Workers come first.
            self.pod_host = KindHost(self._options.tools, self.name, list(map(name_of, nodes)), self._say)
            await self._set_up_isolation(client, strict=False)
        except (ClusterError, KubeError) as error:
            raise ClusterError(f"{error}\n{self.note_failure()}") from None
        self._spawn(self._check_health(client))

    async def stop(self) -> None:
        folder, self._folder = self._folder, None
        await self._disconnect()
        if folder is None:
            return
        tools = self._options.tools
        if self._has_failed:
            self._say(f"exporting kind's logs to {self._logs}")
            with suppress(ClusterError):  # kind exports as much as it can.
                await tools.run([tools.kind, "export", "logs", str(self._logs), f"--name={self.name}"])
        self._say(f"deleting the kind cluster {self.name}")
        with suppress(ClusterError):  # The reaper then tries once more.
            await tools.run(self._kind("delete", folder))
            REAPER.withdraw(self._delete_command(folder))
            remove_scratch(folder)

    def note_failure(self) -> str:
        self._has_failed = True
        return f"kind's logs go to {self._logs}"

    def _kind(self, verb: str, folder: Path, *flags: str) -> list[str]:
        own = [f"--name={self.name}", f"--kubeconfig={folder / 'kubeconfig'}"]
        return [self._options.tools.kind, verb, "cluster", *own, *flags]

    def _delete_command(self, folder: Path) -> tuple[str, ...]:
        return ("env", *map("=".join, self._options.tools.environment.items()), *self._kind("delete", folder))

    def _progress(self, line: str) -> None:
        if line.startswith(("Creating", " ")):  # Other lines are advice about a temporary kubeconfig.
            self._say(line.strip())

    async def _check_health(self, client: Client) -> None:
        """Polls the API server, which is no child process, and reports a failure if it stops answering."""
        last_answer = time.monotonic()
        while True:
            await back_off(_CHECK_SECONDS * self._scale)
            try:
                await client.call("GET", "/version")
                last_answer = time.monotonic()
            except KubeError as error:
                if time.monotonic() > last_answer + _LONGEST_SILENCE * self._scale:
                    self._fail(f"the API server of {self.name} has stopped answering: {error}")
                    return
