"""What starting costs: the first verdict, and a pytest run that has nothing to do with schedtest.

Run it on a quiet machine: `python benchmarks/start_up.py`. The exit status is 1 if a target is missed.
"""

import asyncio
import statistics
import subprocess
import sys
import time
from pathlib import Path

from bench import open_bench, print_result
from runs import NO_OTHER_PLUGINS, environment, verdicts

from pytest_schedtest.process.scratch import make_scratch

ROUNDS = 5
IDLE_ROUNDS = 30
QUICK_TEST = "placement-asks-for-nothing"
"""This test binds one pod, and waits for no back-off."""


async def without_schedtest(scheduler: str) -> float:
    """Returns the seconds needed to start etcd, the API server and a scheduler, and to bind one pod."""
    began = time.monotonic()
    async with open_bench() as bench, bench.scheduling(scheduler):
        await bench.bind_one(clean_up=False)
        return time.monotonic() - began


def first_verdict(folder: Path, target: str) -> bool:
    """The time includes collecting every built-in suite."""
    words = [f"--schedtest-target={target}", "-k", QUICK_TEST]
    verdicts(folder, *words)  # Warms the caches.
    pairs = [(asyncio.run(without_schedtest(target)), verdicts(folder, *words)[0].at) for _ in range(ROUNDS)]
    print(
        f"first verdict on {target}:", ", ".join(f"{ours:.2f}s beside {floor:.2f}s" for floor, ours in pairs)
    )
    ratio = statistics.median(ours / floor for floor, ours in pairs)
    return print_result("ratio", ratio, "at most 1.3", met=ratio <= 1.3)


def unrelated_run(folder: Path) -> bool:
    """Runs with and without the plugin alternate, and the fastest run of each is compared."""
    (folder / "test_unrelated.py").write_text("def test_nothing():\n    pass\n")

    def seconds(*words: str) -> float:
        command = [sys.executable, "-m", "pytest", *NO_OTHER_PLUGINS, *words]
        began = time.monotonic()
        subprocess.run(command, cwd=folder, env=environment(), stdout=subprocess.DEVNULL, check=True)
        return time.monotonic() - began

    pairs = [(seconds("-p", "no:schedtest"), seconds()) for _ in range(IDLE_ROUNDS)]
    without, with_plugin = map(min, zip(*pairs, strict=True))
    print(f"an unrelated run: {with_plugin * 1000:.0f} ms beside {without * 1000:.0f} ms")
    return print_result(
        "ms more", (with_plugin - without) * 1000, "under 20", met=with_plugin - without < 0.02
    )


if __name__ == "__main__":
    scratch = make_scratch("benchmark")
    met = [
        first_verdict(scratch, "kube-scheduler"),
        first_verdict(scratch, "bundled"),
        unrelated_run(scratch),
    ]
    sys.exit(not all(met))
