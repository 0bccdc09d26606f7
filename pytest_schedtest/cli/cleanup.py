"""`schedtest cleanup`: removes what a killed run left on an existing cluster."""

import argparse
import asyncio
import secrets

from pytest_schedtest.cli.console import complain, say
from pytest_schedtest.cluster.base import ClusterError
from pytest_schedtest.cluster.rewriter import RUN
from pytest_schedtest.cluster.shared.cleanup import RunCleanup
from pytest_schedtest.cluster.shared.lock import RunLock
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.errors import KubeError
from pytest_schedtest.kube.kubeconfig import load_endpoint


def main(argv: list[str]) -> int:
    """Removes a killed run's objects from the cluster. Returns 0 if nothing is left, and 1 otherwise."""
    parser = argparse.ArgumentParser(
        prog="schedtest cleanup",
        description=f"Remove every object labelled {RUN}, unless a run is under way.",
    )
    parser.add_argument("--kubeconfig", "--schedtest-kubeconfig", required=True, metavar="FILE")
    path = parser.parse_args(argv).kubeconfig
    if not path:
        parser.error("--kubeconfig is empty; name a file, since the ambient one is never used")
    try:
        removed, left = asyncio.run(_clean(path))
    except (ClusterError, KubeError) as error:
        complain(f"schedtest cleanup: {error}")
        return 1
    lines = [f"removed {name}" for name in removed if name not in left]
    lines += [f"could not remove {name}; look at its finalizers" for name in left]
    say("\n".join(lines) or "there was nothing to remove")
    return 1 if left else 0


async def _clean(path: str) -> tuple[list[str], list[str]]:
    client = Client(load_endpoint(path))
    lock, sweep = RunLock(client, secrets.token_hex(4)), RunCleanup(client)
    try:
        await lock.acquire()
        renewal = asyncio.create_task(lock.keep(), name="lock")
        try:
            left = await sweep.run()
        finally:
            renewal.cancel()
            await lock.release()
    finally:
        await client.close()
    return list(sweep.removed.values()), left
