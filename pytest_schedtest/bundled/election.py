"""Leader election on a Lease, compatible with client-go's."""

import asyncio
import logging
import math
import secrets
import socket
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import ConflictError, KubeError, NotFoundError
from pytest_schedtest.kube.objects import Key, Obj, dig, micro_time
from pytest_schedtest.kube.resources import LEASES

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LeaseConfig:
    """Names the Lease and gives the election's times, in seconds."""

    key: Key
    duration: float
    renew_deadline: float
    retry_period: float


class LeaderElector:
    """Competes for a Lease. Expiry is timed from when the Lease was seen to change, so clocks may differ."""

    def __init__(self, client: Client, config: LeaseConfig) -> None:
        self.identity = f"{socket.gethostname()}_{secrets.token_hex(8)}"
        self._client = client
        self._config = config
        self._observed: Obj = {}
        self._observed_at = 0.0

    async def run(self, work: Callable[[], Awaitable[None]]) -> None:
        """Runs `work` while this process leads. If it loses the Lease, it cancels `work` and tries again."""
        try:
            while True:
                asked = time.monotonic()
                if await self._try_acquire_or_renew():
                    _log.info("leading, as %s", self.identity)
                    await self._lead(work, asked)
                    _log.warning("lost the Lease; standing by")
                await asyncio.sleep(self._config.retry_period)
        finally:
            await self._release()

    async def _lead(self, work: Callable[[], Awaitable[None]], since: float) -> None:
        tasks = [asyncio.ensure_future(work()), asyncio.create_task(self._renew(since), name="lease")]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _renew(self, renewed: float) -> None:
        """Renews the Lease until another process holds it or the renew deadline passes."""
        with suppress(TimeoutError):
            while self._observed.get("holderIdentity") == self.identity:
                async with asyncio.timeout(renewed + self._config.renew_deadline - time.monotonic()):
                    await asyncio.sleep(self._config.retry_period)
                    asked = time.monotonic()
                    if await self._try_acquire_or_renew():
                        renewed = asked

    async def _try_acquire_or_renew(self) -> bool:
        client, key = self._client, self._config.key
        try:
            try:
                lease = await client.get(LEASES, key)
            except NotFoundError:
                lease = {"metadata": {"namespace": key[0], "name": key[1]}, "spec": self._held({})}
                self._observe(await client.create(LEASES, lease))
                return True
            spec = self._observe(lease)
            expired = time.monotonic() - self._observed_at > spec.get("leaseDurationSeconds", 0)
            if spec.get("holderIdentity") not in (None, "", self.identity) and not expired:
                return False
            self._observe(await client.call("PUT", LEASES.path(*key), {**lease, "spec": self._held(spec)}))
        except ConflictError:
            return False
        except KubeError as error:
            _log.warning("can't use the Lease %s: %s", "/".join(key), error)
            return False
        return True

    def _observe(self, lease: Obj) -> Obj:
        if lease.get("spec", {}) != self._observed:
            self._observed, self._observed_at = lease.get("spec", {}), time.monotonic()
        return self._observed

    def _held(self, spec: Obj) -> Obj:
        """Returns a copy of a Lease's spec in which this process is the holder."""
        now = micro_time()
        held = {**spec, "renewTime": now, "leaseDurationSeconds": math.ceil(self._config.duration)}
        if spec.get("holderIdentity") != self.identity:
            transitions = spec.get("leaseTransitions", 0) + 1 if spec else 0
            held |= {"holderIdentity": self.identity, "acquireTime": now, "leaseTransitions": transitions}
        return held

    async def _release(self) -> None:
        """Gives up the Lease, so that a standby does not have to wait for it to expire."""
        if self._observed.get("holderIdentity") == self.identity:
            client, key = self._client, self._config.key
            with suppress(KubeError, TimeoutError):
                async with asyncio.timeout(self._config.retry_period + 1):
                    while _holder_of(lease := await client.get(LEASES, key)) == self.identity:
                        lease["spec"]["holderIdentity"] = ""
                        with suppress(ConflictError):  # A renewal that was cancelled may still have arrived.
                            await client.call("PUT", LEASES.path(*key), lease)
                            return


def _holder_of(lease: Obj) -> str:
    return dig(lease, "spec", "holderIdentity") or ""
