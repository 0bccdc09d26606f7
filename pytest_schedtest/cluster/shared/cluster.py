"""The base class of kind clusters and existing clusters."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from pytest_schedtest.cluster.base import Cluster, ClusterError
from pytest_schedtest.cluster.matching import fetch_matching
from pytest_schedtest.cluster.ownership import OwnershipPolicy
from pytest_schedtest.cluster.rewriter import ObjectRewriter, zero_priority_class
from pytest_schedtest.cluster.shared.heartbeat import renew_node_leases
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.resources import PRIORITY_CLASSES
from pytest_schedtest.kube.tasks import cancel_and_wait
from pytest_schedtest.kube.versions import parse_version


class SharedCluster(Cluster):
    """The base of clusters that run their own controllers. Isolates the test run from those controllers."""

    def __init__(self, bin_dir: Path | None, scale: float, say: Callable[[str], None]) -> None:
        self._scale = scale
        self._say = say
        self.bin_dir = bin_dir or Path()
        self.run = secrets.token_hex(4)
        self._has_binaries = bin_dir is not None
        self._client: Client | None = None
        self._fault = ""
        self._tasks: list[asyncio.Task[None]] = []

    def fault(self) -> str:
        return self._fault

    async def provide_binaries(self) -> None:
        if not self._has_binaries:
            self.bin_dir = await fetch_matching(self.version)
            self._has_binaries = True

    async def _connect(self, endpoint: Endpoint) -> Client:
        """Connects to the API server and reads its version. Raises KubeError."""
        self.endpoint, self._client = endpoint, Client(endpoint)
        text = (await self._client.call("GET", "/version")).get("gitVersion", "")
        try:
            self.version = parse_version(text)
        except ValueError:
            raise ClusterError(
                f"{endpoint.url} does not answer as an API server; check the kubeconfig"
            ) from None
        return self._client

    async def _set_up_isolation(self, client: Client, *, strict: bool) -> None:
        classes, _ = await client.read_all(PRIORITY_CLASSES)
        has_default_class = any(found.get("globalDefault") for found in classes)
        rewriter = ObjectRewriter(self.run, has_default_class=has_default_class)
        if has_default_class:
            zero_class = {"metadata": {"name": zero_priority_class(self.run)}}
            await client.create(PRIORITY_CLASSES, rewriter.label(zero_class))
        self.ownership = OwnershipPolicy(client, rewriter, strict=strict)
        self._spawn(renew_node_leases(client, self.ownership))

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.append(asyncio.create_task(work, name="shared cluster"))

    def _fail(self, reason: str) -> None:
        self._fault = reason
        self._report_fault()

    async def _disconnect(self) -> None:
        await cancel_and_wait(self._tasks)
        if self._client:
            await self._client.close()
        self._client, self._tasks = None, []
