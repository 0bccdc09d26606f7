"""What the harness and its proxy cost, and how that grows. The scheduler is kube-scheduler.

Run it on a quiet machine: `python benchmarks/harness_cost.py [scenario] [proxy] [scenarios] [pods]`.
The exit status is 1 if a target is missed.
"""

import asyncio
import statistics
import sys
import time
from pathlib import Path

import uvloop
from bench import open_bench, print_result
from runs import ONE_POD, verdicts, write_scenarios

from pytest_schedtest.process.scratch import make_scratch

KUBE_SCHEDULER = "--schedtest-target=kube-scheduler"
ROUNDS = 3
PROXY_ROUNDS = 5
REPEATS = 200
WARM_UP = 10


def scenario(folder: Path) -> bool:
    """Compares a scenario of one node and one pod with the same API calls made directly."""

    async def raw() -> float:
        async with open_bench() as bench, bench.scheduling("kube-scheduler"):
            moments = [await bench.bind_one() or time.monotonic() for _ in range(REPEATS)]
        return (moments[-1] - moments[WARM_UP]) / (REPEATS - 1 - WARM_UP)

    def ours() -> float:
        found = verdicts(folder, path, KUBE_SCHEDULER, f"--schedtest-repeat={REPEATS}")
        return (found[-1].at - found[WARM_UP].at) / (REPEATS - 1 - WARM_UP)

    path = write_scenarios(folder / "one", ONE_POD)
    pairs = [(asyncio.run(raw()), ours()) for _ in range(ROUNDS)]
    print(
        "one scenario:",
        ", ".join(f"{own * 1000:.0f} ms beside {floor * 1000:.0f} ms" for floor, own in pairs),
    )
    ratio = statistics.median(own / floor for floor, own in pairs)
    return print_result("ratio", ratio, "at most 6, and 3 is the aim", met=ratio <= 6)


def proxy(_: Path) -> bool:
    async def losses() -> list[tuple[float, float]]:
        print("2,000 pods on 500 nodes, directly and through the proxy")
        async with open_bench() as bench:
            await bench.grow(500)
            found = []
            for _ in range(PROXY_ROUNDS):
                direct = await bench.measure("kube-scheduler", 2000)
                async with bench.proxied():
                    proxied = await bench.measure("kube-scheduler", 2000)
                found.append((1 - proxied.rate / direct.rate, 1 - proxied.settled_rate / direct.settled_rate))
            return found

    loss, with_events = map(statistics.median, zip(*uvloop.run(losses()), strict=True))
    kept = 1 - with_events
    is_met = print_result("ratio until the last Event", kept, "at least 0.85", met=kept >= 0.85)
    return print_result("share of the rate of binds lost", loss, "at most 0.25", met=loss <= 0.25) and is_met


def scenarios(folder: Path) -> bool:
    """Times runs with a report from the first verdict to the last, so that start-up does not count."""
    runs = {}
    for count in (200, 2000):
        path = write_scenarios(folder / f"many-{count}", ONE_POD, count + 1)
        runs[count] = verdicts(folder, path, KUBE_SCHEDULER, "--schedtest-report=out")
    small, large = (found[-1].at - found[0].at for found in runs.values())
    early, late = runs[2000][200].memory, runs[2000][-2].memory
    print(f"2,000 scenarios in {large:.1f}s, and 200 in {small:.1f}s")
    linear = print_result("ratio", large / small, "at most 12", met=large / small <= 12)
    print(f"{late:.0f} MB after 2,000 scenarios, and {early:.0f} MB after 200")
    return print_result("ratio", late / early, "at most 1.15", met=late / early <= 1.15) and linear


def pods(folder: Path) -> bool:
    """Times one scenario with many pods, including its clean-up."""
    seconds = []
    for count in (200, 2000):
        steps = [
            {"create": {"node": "n${i}", "count": count // 50}},
            {"create": {"pod": "p${i}", "count": count, "labels": {"app": "a"}}},
            {"expect": {"pods": {"app": "a"}, "is": "bound", "count": count}},
        ]
        found = verdicts(
            folder,
            write_scenarios(folder / f"pods-{count}", [*steps]),
            KUBE_SCHEDULER,
            "--schedtest-repeat=3",
        )
        seconds.append((found[-1].at - found[0].at) / 2)
    small, large = seconds
    print(f"2,000 pods in {large:.1f}s, and 200 in {small:.1f}s")
    return print_result("ratio", large / small, "at most 12", met=large / small <= 12)


PARTS = {part.__name__: part for part in (scenario, proxy, scenarios, pods)}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"unknown part {unknown.pop()!r}; choose from {', '.join(PARTS)}")
    scratch = make_scratch("benchmark")
    sys.exit(not all([PARTS[name](scratch) for name in sys.argv[1:] or PARTS]))  # noqa: C419 - all of them run
