"""The scheduler's rate on 5,000 pods under 1,000 throttles, as a ratio to its rate without the throttler.

Run it on a quiet machine: `python benchmarks/throttled_rate.py`. Half of the throttles are ClusterThrottles,
each pod is selected by one of each kind, and each throttle ends up exactly full. None has a status at first.
The exit status is 1 if the target is missed.
"""

import argparse
import asyncio
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial

from bench import TEAMS, Bench, open_bench, print_result

from pytest_schedtest.bundled.throttler.status import CLUSTER_THROTTLES, THROTTLES
from pytest_schedtest.files.manifests import read_manifests
from pytest_schedtest.files.shipped import TARGETS
from pytest_schedtest.harness.environment.concurrency import run_concurrently
from pytest_schedtest.kube.objects import dig, key_of
from pytest_schedtest.kube.resources import DEFINITIONS

PODS = 5000
KINDS = (THROTTLES, CLUSTER_THROTTLES)
PROFILE = {
    "plugins": {"multiPoint": {"enabled": [{"name": "kube-throttler"}]}},
    "pluginConfig": [
        {"name": "kube-throttler", "args": {"name": "a", "targetSchedulerName": "default-scheduler"}}
    ],
}


async def throttle(bench: Bench, namespace: str) -> Callable[[], Awaitable[float]]:
    await run_concurrently(
        bench.client.create(
            kind,
            {
                "apiVersion": kind.api_version,
                "kind": kind.kind,
                "metadata": {"name": f"t{team}", "namespace": namespace if kind.namespaced else ""},
                "spec": {
                    "throttlerName": "a",
                    "selector": {"selectorTerms": [{"podSelector": {"matchLabels": {"team": f"t{team}"}}}]},
                    "threshold": {
                        "resourceCounts": {"pod": PODS // TEAMS},
                        "resourceRequests": {"cpu": "100"},
                    },
                },
            },
        )
        for kind in KINDS
        for team in range(TEAMS)
    )
    return partial(statuses_written, bench)


async def statuses_written(bench: Bench) -> float:
    """Returns when every throttle was seen to be full, or 0 if all were full at once, and removes them."""
    moment = 0.0
    while True:
        found = [(kind, obj) for kind in KINDS for obj in (await bench.client.read_all(kind))[0]]
        if all(dig(obj, "status", "throttled", "resourceCounts", "pod") for _, obj in found):
            break
        await asyncio.sleep(0.5)  # Watching them throughout would slow what is measured.
        moment = time.monotonic()
    await run_concurrently(bench.client.delete(kind, key_of(obj)) for kind, obj in found)
    return moment


async def run(rounds: int) -> bool:
    async with open_bench() as bench:
        for definition in read_manifests(TARGETS.parent / "crds" / "throttles.yaml", None):
            await bench.client.create(DEFINITIONS, definition)
        await bench.grow(500)
        print("5,000 pods on 500 nodes: without the plugin, then under 1,000 throttles")
        pairs = [
            (
                await bench.measure("bundled", PODS),
                await bench.measure("bundled", PODS, profile=PROFILE, prepare=partial(throttle, bench)),
            )
            for _ in range(rounds)
        ]
    binds = statistics.median(under.rate / free.rate for free, under in pairs)
    settled = statistics.median(under.settled_rate / free.settled_rate for free, under in pairs)
    print(f"ratio until the last Event and status: {settled:.3g}")
    return print_result("ratio", binds, "at least 0.7", met=binds >= 0.7)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="default: %(default)s")
    sys.exit(not asyncio.run(run(parser.parse_args().rounds)))
