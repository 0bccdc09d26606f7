"""How a descheduler pass grows with the cluster: ten times the nodes and pods may take twelve times as long.

Run it on a quiet machine: `python benchmarks/descheduler_scale.py [--nodes N] [--live]`.

A pass is timed inside one process, so that start-up does not flatter the ratio. By default it is the deciding
alone, in CPU time, from the listed objects to the last move, with no limits and every strategy on.
`--live` times a whole dry run against a real control plane instead, reading included, by the clock.
The exit status is 1 if a target is missed.
"""

import argparse
import asyncio
import gc
import io
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, redirect_stdout
from dataclasses import replace
from typing import get_args

import orjson

from pytest_schedtest.bundled.descheduler.config.loading import StrategyName, settings_of
from pytest_schedtest.bundled.descheduler.plan import EvictionPlan
from pytest_schedtest.bundled.descheduler.rounds import Round
from pytest_schedtest.bundled.descheduler.snapshot import ClusterObjects, ClusterSnapshot
from pytest_schedtest.bundled.descheduler.strategies import proposals
from pytest_schedtest.bundled.events import EventRecorder
from pytest_schedtest.bundled.program import tune_garbage_collector
from pytest_schedtest.cluster.binaries import find_binaries
from pytest_schedtest.cluster.local import LocalCluster
from pytest_schedtest.harness.environment.concurrency import run_concurrently
from pytest_schedtest.kube.client import Client
from pytest_schedtest.kube.objects import Obj
from pytest_schedtest.kube.resources import NODES, PODS

GROWTH = 10
TARGET = 12
ROUNDS = 5
PODS_PER_BUSY_NODE = 18
REPLICAS = 6
READY = {"conditions": [{"type": "Ready", "status": "True"}]}
SETTINGS = settings_of(
    {
        "strategies": list(get_args(StrategyName)),
        "limits": {"perRound": 10**9},
    }
)

Shape = Callable[[int, str], Obj]
"""Returns extra fields for a pod's spec, given the pod's number and its node."""


def requesting(cpu: int, memory: int) -> Obj:
    requests = {"cpu": f"{cpu}m", "memory": str(memory)}
    return {"containers": [{"name": "main", "image": "pause", "resources": {"requests": requests}}]}


def anti_affinity(app: str, key: str) -> Obj:
    term = {"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}}
    return {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}}


def topology_spread(app: str, key: str) -> Obj:
    constraint = {"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}, "maxSkew": 1}
    return {"topologySpreadConstraints": [{**constraint, "whenUnsatisfiable": "DoNotSchedule"}]}


SHAPES: dict[str, Shape] = {
    "movable": lambda *_: {},
    "anti-affinity": lambda number, _: anti_affinity(f"w{number // REPLICAS}", "host"),
    "spread over hosts": lambda number, _: topology_spread(f"w{number // REPLICAS}", "host"),
    # In the rest no pod fits elsewhere, so every one is a candidate to the end.
    "too big, all different": lambda number, _: requesting(500, 2**31 + number),
    "pinned to its node": lambda _, home: {"nodeSelector": {"host": home}},
    "repelled everywhere": lambda *_: anti_affinity("agent", "host"),
}


def cluster_of(size: int, shape: Shape) -> ClusterObjects:
    """Half of the nodes are busy, and the others are idle with little memory. Each has an unevictable pod."""
    nodes, pods = [], []

    def add(home: str, app: str, spec: Obj) -> None:
        owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": app, "uid": app, "controller": True}
        name = f"{home}-{len(pods)}"
        metadata = {"name": name, "namespace": "default", "uid": name, "labels": {"app": app}}
        spec = {"nodeName": home, **requesting(500, 2**24), **spec}
        pods.append({"metadata": metadata | {"ownerReferences": [owner]}, "spec": spec, "status": READY})

    for number in range(size):
        name, is_busy = f"n{number}", number % 2 == 0
        room = {"cpu": "10", "memory": "64Gi" if is_busy else "2Gi", "pods": "110"}
        metadata = {"name": name, "labels": {"host": name, "zone": f"z{number % 3}"}}
        nodes.append({"metadata": metadata, "spec": {}, "status": {"allocatable": room, **READY}})
        add(name, "agent", {"priorityClassName": "system-node-critical", "priority": 2_000_001_000})
        for slot in range(PODS_PER_BUSY_NODE if is_busy else 0):
            serial = number // 2 * PODS_PER_BUSY_NODE + slot
            add(name, f"w{serial // REPLICAS}", shape(serial, name))
    # Through JSON, so that the objects share as little as those from a server do.
    return ClusterObjects(nodes=orjson.loads(orjson.dumps(nodes)), pods=orjson.loads(orjson.dumps(pods)))


def decide(listing: ClusterObjects) -> tuple[float, int]:
    """Returns the CPU seconds of one pass, and the number of moves that it planned."""
    gc.collect()
    began = time.process_time()
    plan = EvictionPlan(ClusterSnapshot(listing), SETTINGS)
    for move in proposals(plan):
        plan.carry_out(move)
    return time.process_time() - began, len(plan.moves)


def report(name: str, small: list[float], large: list[float], note: str = "") -> bool:
    ratio = statistics.median(large) / statistics.median(small)
    times = f"{statistics.median(small):6.3f}s {statistics.median(large):6.3f}s"
    print(f"{name:24} {times} {ratio:5.1f}x  {note}{'' if ratio <= TARGET else ' MISSED'}", flush=True)
    return ratio <= TARGET


def measure(name: str, size: int) -> bool:
    """The small time is the mean over ten clusters, so that both sizes go through as much memory."""
    small = [cluster_of(size, SHAPES[name]) for _ in range(GROWTH)]
    large = cluster_of(size * GROWTH, SHAPES[name])
    rounds = [(statistics.mean(decide(each)[0] for each in small), *decide(large)) for _ in range(ROUNDS)]
    note = f"{len(large.pods):,} pods, {rounds[0][2]:,} moves"
    return report(name, [entry[0] for entry in rounds], [entry[1] for entry in rounds], note)


async def dry_run(client: Client) -> float:
    began = time.perf_counter()
    with redirect_stdout(io.StringIO()):
        await Round(client, replace(SETTINGS, dry_run=True), EventRecorder(client)).run()
    return time.perf_counter() - began


async def populated(size: int, exits: AsyncExitStack) -> Client:
    cluster = LocalCluster(find_binaries(None, None))
    await cluster.start()
    exits.push_async_callback(cluster.stop)
    client = Client(cluster.endpoint)
    exits.push_async_callback(client.close)
    listing = cluster_of(size, SHAPES["movable"])
    for pod in listing.pods:
        del pod["metadata"]["uid"]
    await run_concurrently(client.create(NODES, node) for node in listing.nodes)
    await run_concurrently(client.create(PODS, pod) for pod in listing.pods)
    return client


async def measure_live(size: int) -> bool:
    """Two control planes take turns, so that whatever else the machine is doing slows both."""
    async with AsyncExitStack() as exits:
        small, large = await populated(size, exits), await populated(size * GROWTH, exits)
        rounds = [
            (statistics.mean([await dry_run(small) for _ in range(GROWTH)]), await dry_run(large))
            for _ in range(ROUNDS)
        ]
    return report("movable, live", [entry[0] for entry in rounds], [entry[1] for entry in rounds])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "--nodes", type=int, default=200, help="of the smaller cluster (default: %(default)s)"
    )
    parser.add_argument("--live", action="store_true", help="time whole dry runs on real control planes")
    options = parser.parse_args()
    tune_garbage_collector()
    print(f"{options.nodes:,} nodes and {options.nodes * GROWTH:,}; the target is at most {TARGET}x")
    if options.live:
        return 0 if asyncio.run(measure_live(options.nodes)) else 1
    met = [measure(name, options.nodes) for name in SHAPES]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
