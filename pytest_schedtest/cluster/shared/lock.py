"""A lock that allows one test run at a time on a cluster."""

import asyncio
import math
import socket
import time
from contextlib import aclosing, suppress

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.rewriter import RUN
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import ConflictError, KubeError, NotFoundError
from pytest_schedtest.kube.limits import back_off
from pytest_schedtest.kube.objects import Obj, dig, labels_of, micro_time, uid_of
from pytest_schedtest.kube.process_state import user_name
from pytest_schedtest.kube.resources import LEASES

KEY = ("kube-system", "schedtest")

_LEASE = f"the Lease {'/'.join(KEY)}"
_LEASE_SECONDS = 12.0
_RENEWALS_PER_LEASE = 6


class RunLock:
    """A Lease that allows one test run at a time on a cluster.

    Another holder counts as alive if the Lease is seen to change, so the machines' clocks may differ.
    """

    def __init__(self, client: Client, run: str, scale: float = 1) -> None:
        self._client = client
        self._run = run
        self._lease_seconds = _LEASE_SECONDS * max(scale, 1)
        self._lease: Obj = {}

    async def acquire(self) -> None:
        """Takes the lock. Raises ClusterError if a live run holds it, and KubeError if a request fails."""
        try:
            with suppress(NotFoundError):
                found = await self._client.get(LEASES, KEY)
                if RUN not in labels_of(found):
                    raise ClusterError(f"{_LEASE} exists and is not schedtest's; remove or rename it")
                if await self._is_renewed(found):
                    raise _busy(dig(found, "spec", "holderIdentity"))
                self._lease = await self._write(found)
                return
            self._lease = await self._client.create(LEASES, self._claim({}))
        except ConflictError:
            raise _busy("one that began at the same moment") from None

    async def keep(self) -> str:
        """Renews the Lease until the lock is lost, and then returns the reason."""
        renewed = time.monotonic()
        while True:
            await back_off(self._lease_seconds / _RENEWALS_PER_LEASE)
            try:
                current = await self._client.get(LEASES, KEY)
                if labels_of(current).get(RUN) != self._run:
                    return f"another run has taken {_LEASE}"
                self._lease, renewed = await self._write(current), time.monotonic()
            except KubeError as error:
                if isinstance(error, NotFoundError) or time.monotonic() > renewed + self._lease_seconds:
                    return f"{_LEASE} could not be renewed: {error}"

    async def release(self) -> None:
        if self._lease:
            with suppress(KubeError):
                if labels_of(await self._client.get(LEASES, KEY)).get(RUN) == self._run:
                    await self._client.delete(LEASES, KEY, uid=uid_of(self._lease))
            self._lease = {}

    async def _is_renewed(self, lease: Obj) -> bool:
        query = {"fieldSelector": f"metadata.namespace={KEY[0]},metadata.name={KEY[1]}"}
        events = self._client.watch(LEASES, lease["metadata"]["resourceVersion"], params=query)
        with suppress(TimeoutError):
            async with (
                asyncio.timeout(dig(lease, "spec", "leaseDurationSeconds") or _LEASE_SECONDS),
                aclosing(events),
            ):
                with suppress(KubeError):  # If the version is too old to watch, the write will check it.
                    async for event in events:
                        if event["type"] != "BOOKMARK":
                            return bool(event["type"] == "MODIFIED")
        return False

    async def _write(self, lease: Obj) -> Obj:
        return await self._client.call("PUT", LEASES.path(*KEY), self._claim(lease["metadata"]))

    def _claim(self, metadata: Obj) -> Obj:
        return {
            "metadata": {**metadata, "namespace": KEY[0], "name": KEY[1], "labels": {RUN: self._run}},
            "spec": {
                "holderIdentity": f"{user_name()}@{socket.gethostname()}, run {self._run}",
                "leaseDurationSeconds": math.ceil(self._lease_seconds),
                "renewTime": micro_time(),
            },
        }


def _busy(holder: str) -> ClusterError:
    return ClusterError(f"another run holds {_LEASE} ({holder}); try again when it has ended")
