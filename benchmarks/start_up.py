"""What starting costs: the first verdict, and a pytest run that has nothing to do with schedtest.

Run it on a quiet machine: `python benchmarks/start_up.py`. The exit status is 1 if a target is missed.
"""

import asyncio
import statistics
import subprocess
import sys
import time
from pathlib import Path

from bench import open_bench, verdict
from runs import NO_OTHERS, environment, verdicts

from pytest_schedtest.process.scratch import make_scratch

ROUNDS = 5
IDLE_ROUNDS = 30
QUICK_TEST = "placement-asks-for-nothing"
"""It binds one pod, and waits out no back-off."""


async def by_hand(scheduler: str) -> float:
    """Seconds to start etcd, the API server and a scheduler, and to have one pod bound."""
    began = time.monotonic()
    async with open_bench() as bench, bench.scheduling(scheduler):
        await bench.bind_one(tidy=False)
        return time.monotonic() - began


def first_verdict(folder: Path, target: str) -> bool:
    """Every built-in suite is collected."""
    words = [f"--schedtest-target={target}", "-k", QUICK_TEST]
    verdicts(folder, *words)  # Warms the caches.
    pairs = [(asyncio.run(by_hand(target)), verdicts(folder, *words)[0].at) for _ in range(ROUNDS)]
    print(
        f"first verdict on {target}:", ", ".join(f"{ours:.2f}s beside {floor:.2f}s" for floor, ours in pairs)
    )
    ratio = statistics.median(ours / floor for floor, ours in pairs)
    return verdict("ratio", ratio, "at most 1.7", met=ratio <= 1.7)


def unrelated_run(folder: Path) -> bool:
    """The two alternate, and each counts with its fastest run."""
    (folder / "test_unrelated.py").write_text("def test_nothing():\n    pass\n")

    def seconds(*words: str) -> float:
        command, began = (
            [sys.executable, "-m", "pytest", *NO_OTHERS, *words],
            time.monotonic(),
        )
        subprocess.run(command, cwd=folder, env=environment(), stdout=subprocess.DEVNULL, check=True)
        return time.monotonic() - began

    pairs = [(seconds("-p", "no:schedtest"), seconds()) for _ in range(IDLE_ROUNDS)]
    without, having = map(min, zip(*pairs, strict=True))
    print(f"an unrelated run: {having * 1000:.0f} ms beside {without * 1000:.0f} ms")
    return verdict("ms more", (having - without) * 1000, "under 20", met=having - without < 0.02)


if __name__ == "__main__":
    scratch = make_scratch("benchmark")
    met = [
        first_verdict(scratch, "kube-scheduler"),
        first_verdict(scratch, "bundled"),
        unrelated_run(scratch),
    ]
    sys.exit(not all(met))
