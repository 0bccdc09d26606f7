"""The bundled scheduler's pods per second, as a ratio to kube-scheduler's on the same control plane.

Run it on a quiet machine: `python benchmarks/scheduler_rate.py [small] [gated] [large] [devices]`.
The exit status is 1 if a target is missed.
"""

import argparse
import asyncio
import statistics
import sys

from bench import Bench, Measurement, open_bench, print_result


async def compare_with_kube_scheduler(bench: Bench, nodes: int, pods: int, rounds: int) -> Measurement:
    """Returns the median ratios to kube-scheduler's rates, and the bundled scheduler's peak memory."""
    print(f"{pods:,} pods on {nodes:,} nodes")
    await bench.grow(nodes)
    pairs = [
        (await bench.measure("kube-scheduler", pods), await bench.measure("bundled", pods))
        for _ in range(rounds)
    ]
    return Measurement(
        statistics.median(ours.rate / stock.rate for stock, ours in pairs),
        statistics.median(ours.settled_rate / stock.settled_rate for stock, ours in pairs),
        max(ours.memory for _, ours in pairs),
    )


async def small(bench: Bench, rounds: int) -> bool:
    ratio, settled, _ = await compare_with_kube_scheduler(bench, 500, 2000, rounds)
    is_met = print_result("ratio until the last Event", settled, "at least 1", met=settled >= 1)
    return print_result("ratio", ratio, "at least 0.7", met=ratio >= 0.7) and is_met


async def gated(bench: Bench, rounds: int) -> bool:
    """The baseline is run before and after, since the control plane's own speed drifts."""
    print("2,000 pods on 500 nodes: alone, beside 10,000 gated pods, and alone again")
    await bench.grow(500)
    alone = [await bench.measure("bundled", 2000) for _ in range(rounds)]
    namespace = await bench.create(10_000, schedulingGates=[{"name": "sched.test/wait"}])
    beside = [await bench.measure("bundled", 2000) for _ in range(rounds)]
    await bench.clear(namespace)
    alone += [await bench.measure("bundled", 2000) for _ in range(rounds)]
    ratio = statistics.median(r.rate for r in beside) / statistics.median(r.rate for r in alone)
    return print_result("ratio", ratio, "above 0.9", met=ratio > 0.9)


async def large(bench: Bench, _: int) -> bool:
    ratio, _settled, memory = await compare_with_kube_scheduler(bench, 5000, 10_000, 1)
    fast = print_result("ratio", ratio, "at least 0.5", met=ratio >= 0.5)
    return print_result("MB", memory, "under 600", met=memory < 600) and fast


async def devices(_: Bench, rounds: int) -> bool:
    """It takes a control plane of its own, since it needs exactly 500 nodes."""
    print("8 devices on each node, and one claim for each pod")
    async with open_bench() as bench:
        await bench.grow(500)
        await bench.equip(8)
        ratio = (await compare_with_kube_scheduler(bench, 500, 4000, rounds)).rate
    return print_result("ratio", ratio, "at least 0.7", met=ratio >= 0.7)


PARTS = {"small": small, "gated": gated, "large": large, "devices": devices}


async def run(parts: list[str], rounds: int) -> bool:
    async with open_bench() as bench:
        return all([await part(bench, rounds) for name, part in PARTS.items() if name in parts])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=3, help="of every part but large (default: 3)")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"unknown part {unknown.pop()!r}; choose from {', '.join(PARTS)}")
    sys.exit(not asyncio.run(run(options.parts or list(PARTS), options.rounds)))
