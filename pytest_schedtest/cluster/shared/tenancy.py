"""What kind and existing clusters have in common."""

import asyncio
import secrets
from collections.abc import Callable, Coroutine, Sequence
from pathlib import Path
from typing import Any

from pytest_schedtest.cluster.base import ClusterError, PodHost
from pytest_schedtest.cluster.matching import fetch_matching
from pytest_schedtest.cluster.shared.heartbeat import beat
from pytest_schedtest.cluster.shared.ownership import OwnershipPolicy
from pytest_schedtest.cluster.shared.rewriter import ObjectRewriter, zero_class
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.endpoint import Endpoint
from pytest_schedtest.kube.resources import PRIORITY_CLASSES
from pytest_schedtest.kube.versions import Version, parse_version


class Tenancy:
    """A run's stay on a cluster that runs every controller by itself."""

    endpoint: Endpoint
    version: Version
    ownership: OwnershipPolicy | None = None
    pod_host: PodHost | None = None

    def __init__(self, bin_dir: Path | None) -> None:
        self.on_fault: Callable[[], None] | None = None
        self.bin_dir = bin_dir or Path()
        self.run = secrets.token_hex(4)
        self._has_binaries = bin_dir is not None
        self._client: Client | None = None
        self._fault = ""
        self._tasks: list[asyncio.Task[None]] = []

    def fault(self) -> str:
        return self._fault

    def note_failure(self) -> str:
        return ""

    async def run_controllers(self, names: Sequence[str]) -> None:
        """They all run already."""

    async def provide_binaries(self) -> None:
        if not self._has_binaries:
            self.bin_dir = await fetch_matching(self.version)
            self._has_binaries = True

    async def _connect(self, endpoint: Endpoint) -> Client:
        """Raises KubeError."""
        self.endpoint, self._client = endpoint, Client(endpoint)
        text = (await self._client.call("GET", "/version")).get("gitVersion", "")
        try:
            self.version = parse_version(text)
        except ValueError:
            raise ClusterError(
                f"{endpoint.url} does not answer as an API server; check the kubeconfig"
            ) from None
        return self._client

    async def _move_in(self, client: Client, *, strict: bool) -> None:
        classes, _ = await client.read_all(PRIORITY_CLASSES)
        rewriter = ObjectRewriter(
            self.run, has_default_class=any(found.get("globalDefault") for found in classes)
        )
        if rewriter.has_default_class:
            await client.create(
                PRIORITY_CLASSES, rewriter.label({"metadata": {"name": zero_class(self.run)}})
            )
        self.ownership = OwnershipPolicy(client, rewriter, strict=strict)
        self._spawn(beat(client, self.ownership))

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.append(asyncio.create_task(work, name="tenancy"))

    def _break(self, reason: str) -> None:
        self._fault = reason
        if self.on_fault:
            self.on_fault()

    async def _end_tasks(self, tasks: list[asyncio.Task[None]]) -> None:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _disconnect(self) -> None:
        await self._end_tasks(self._tasks)
        if self._client:
            await self._client.close()
        self._client, self._tasks = None, []
