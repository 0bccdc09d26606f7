"""How long the suites take, beside the first release, with the `-n` that each one's README gives.

Both run the suites that the first release had. Today's hold more tests, which counts against them. Run it in
a git checkout, on a quiet machine: `python benchmarks/suite_time.py [bundled] [kube-scheduler]`.
The exit status is 1 if a goal is missed.
"""

import resource
import subprocess
import sys
from pathlib import Path

from bench import print_result
from runs import seconds_of

from pytest_schedtest.process.scratch import make_scratch

BASELINE, BASELINE_WORKERS = "2825d0d", "3"
SCHEDULING = ("gating", "requeue", "permit", "bind", "placement", "preemption", "recovery")
PARTS = {
    "bundled": ((*SCHEDULING, "throttling", "operator", "eviction"), 0.35),
    "kube-scheduler": (SCHEDULING, 0.6),
}
"""The suites and the goal, by target."""


def export_baseline() -> Path:
    folder, checkout = make_scratch("baseline"), Path(__file__).parent.parent
    archive = subprocess.check_output(["git", "archive", BASELINE], cwd=checkout)  # noqa: S607
    subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)  # noqa: S607
    return folder


def timed(label: str, *words: str, source: Path | None = None) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = seconds_of(make_scratch("benchmark"), *words, source=source)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"  {label}: {seconds:.0f}s, and {cpu:.0f} CPU-seconds", flush=True)
    return seconds


def compare(target: str, baseline: Path) -> bool:
    suites, goal = PARTS[target]
    words = [f"--schedtest-target={target}", f"--schedtest-suite={','.join(suites)}", "-n"]
    print(f"{len(suites)} suites on {target}", flush=True)
    ratio = timed("today", *words, "auto") / timed(BASELINE, *words, BASELINE_WORKERS, source=baseline)
    return print_result("ratio", ratio, f"at most {goal}", met=ratio <= goal)


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"unknown target {unknown.pop()!r}; choose from {', '.join(PARTS)}")
    exported = export_baseline()
    met = [compare(target, exported) for target in sys.argv[1:] or PARTS]
    sys.exit(not all(met))
