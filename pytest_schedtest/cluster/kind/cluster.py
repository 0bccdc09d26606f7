"""Making and deleting the cluster."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import orjson

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.kind.host import KindHost
from pytest_schedtest.cluster.kind.tools import Tools
from pytest_schedtest.cluster.shared.tenancy import Tenancy
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.kubeconfig import load_endpoint
from pytest_schedtest.kube.limits import back_off
from pytest_schedtest.kube.objects import Obj, name_of
from pytest_schedtest.kube.resources import NODES
from pytest_schedtest.process.reaper import REAPER
from pytest_schedtest.process.scratch import make_scratch, remove_scratch

_READY_SECONDS = 120
_CHECK_SECONDS = 2.0
_LONGEST_SILENCE = 10.0


@dataclass(frozen=True)
class Order:
    """`image` is empty for kind's own. Logs go into a folder under `logs`."""

    tools: Tools
    config: Obj
    image: str
    logs: Path


class KindCluster(Tenancy):
    """It has a name and a kubeconfig of its own, and the reaper deletes it if nobody else does."""

    def __init__(
        self, order: Order, *, bin_dir: Path | None, scale: float, say: Callable[[str], None]
    ) -> None:
        super().__init__(bin_dir)
        self.name = f"schedtest-{self.run}"
        self._order = order
        self._scale = scale
        self._say = say
        self._folder: Path | None = None
        self._has_failed = False

    async def start(self) -> None:
        self._folder = folder = make_scratch("kind")
        (folder / "config.json").write_bytes(orjson.dumps(self._order.config))
        REAPER.add(self._deletion(folder))
        options = [
            f"--config={folder / 'config.json'}",
            f"--wait={_READY_SECONDS * self._scale:.0f}s",
            "--retain",
        ]
        options += [f"--image={self._order.image}"] if self._order.image else []
        try:
            await self._order.tools.run(self._kind("create", folder, *options), self._progress)
            self.kubeconfig = folder / "kubeconfig"
            client = await self._connect(load_endpoint(str(self.kubeconfig)))
            nodes = sorted(
                (await client.read_all(NODES))[0], key=lambda node: bool(node["spec"].get("taints"))
            )
            self.pod_host = KindHost(self._order.tools, self.name, name_of(nodes[0]), self._say)
            await self._move_in(client, strict=False)
        except (ClusterError, KubeError) as error:
            raise ClusterError(f"{error}\n{self.note_failure()}") from None
        self._spawn(self._check(client))

    async def stop(self) -> None:
        folder, self._folder = self._folder, None
        await self._disconnect()
        if folder is None:
            return
        tools = self._order.tools
        if self._has_failed:
            self._say(f"exporting kind's logs to {self._order.logs / self.name}")
            with suppress(ClusterError):  # It exports what it can.
                await tools.run(
                    [tools.kind, "export", "logs", str(self._order.logs / self.name), f"--name={self.name}"]
                )
        self._say(f"deleting the kind cluster {self.name}")
        with suppress(ClusterError):  # The reaper then tries once more.
            await tools.run(self._kind("delete", folder))
            REAPER.withdraw(self._deletion(folder))
            remove_scratch(folder)

    def note_failure(self) -> str:
        self._has_failed = True
        return f"kind's logs go to {self._order.logs / self.name}"

    def _kind(self, verb: str, folder: Path, *options: str) -> list[str]:
        own = [f"--name={self.name}", f"--kubeconfig={folder / 'kubeconfig'}"]
        return [self._order.tools.kind, verb, "cluster", *own, *options]

    def _deletion(self, folder: Path) -> tuple[str, ...]:
        return ("env", *map("=".join, self._order.tools.environment.items()), *self._kind("delete", folder))

    def _progress(self, line: str) -> None:
        if line.startswith(("Creating", " ")):  # The rest is advice about a kubeconfig that won't last.
            self._say(line.strip())

    async def _check(self, client: Client) -> None:
        """No process of ours ends when this API server does."""
        heard = time.monotonic()
        while True:
            await back_off(_CHECK_SECONDS * self._scale)
            try:
                await client.call("GET", "/version")
                heard = time.monotonic()
            except KubeError as error:
                if time.monotonic() > heard + _LONGEST_SILENCE * self._scale:
                    self._break(f"the API server of {self.name} has stopped answering: {error}")
                    return
