"""One run at a time, held by a Lease."""

import asyncio
import math
import socket
import time
from contextlib import aclosing, suppress

from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.shared.rewriter import RUN
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import ConflictError, KubeError, NotFoundError
from pytest_schedtest.kube.limits import back_off
from pytest_schedtest.kube.objects import Obj, dig, labels_of, micro_time, uid_of
from pytest_schedtest.kube.process_state import user_name
from pytest_schedtest.kube.resources import LEASES

KEY = ("kube-system", "schedtest")

_TERM = 12.0
_RENEWALS_IN_A_TERM = 6


class Lock:
    """A holder is alive if the Lease is seen to change, so clocks may differ."""

    def __init__(self, client: Client, run: str, scale: float = 1) -> None:
        self._client = client
        self._run = run
        self._term = _TERM * max(scale, 1)
        self._lease: Obj = {}

    async def acquire(self) -> None:
        """Raises ClusterError if a live run holds it, and KubeError."""
        try:
            with suppress(NotFoundError):
                found = await self._client.get(LEASES, KEY)
                if RUN not in labels_of(found):
                    raise ClusterError(
                        f"the Lease {'/'.join(KEY)} exists and is not schedtest's; remove or rename it"
                    )
                if await self._is_renewed(found):
                    raise _busy(dig(found, "spec", "holderIdentity"))
                self._lease = await self._write(found)
                return
            self._lease = await self._client.create(LEASES, self._claim({}))
        except ConflictError:
            raise _busy("one that began at the same moment") from None

    async def keep(self) -> str:
        """Returns only when it has been lost, with the reason."""
        renewed = time.monotonic()
        while True:
            await back_off(self._term / _RENEWALS_IN_A_TERM)
            try:
                current = await self._client.get(LEASES, KEY)
                if labels_of(current).get(RUN) != self._run:
                    return f"another run has taken the Lease {'/'.join(KEY)}"
                self._lease, renewed = await self._write(current), time.monotonic()
            except KubeError as error:
                if isinstance(error, NotFoundError) or time.monotonic() > renewed + self._term:
                    return f"the Lease {'/'.join(KEY)} could not be renewed: {error}"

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
            async with asyncio.timeout(dig(lease, "spec", "leaseDurationSeconds") or _TERM), aclosing(events):
                with suppress(KubeError):  # Its version is too old to watch from. The write will check it.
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
                "leaseDurationSeconds": math.ceil(self._term),
                "renewTime": micro_time(),
            },
        }


def _busy(holder: str) -> ClusterError:
    return ClusterError(
        f"another run holds the Lease {'/'.join(KEY)} ({holder}); try again when it has ended"
    )
