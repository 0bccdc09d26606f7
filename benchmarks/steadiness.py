"""Whether any verdict changes when the suites are repeated on a machine with no core to spare.

`python benchmarks/steadiness.py TARGET [PYTEST OPTIONS]` takes about an hour. The exit status is 1 if one
does, unless the target lists the test as flaky. The report is left in `steadiness-TARGET`.
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from pytest_schedtest.report.folder import read_report

REPEATS = 11
"""On `bundled`, this makes over 10,000 runs."""


def main(target: str, *words: str) -> bool:
    folder = Path(f"steadiness-{Path(target).stem}")
    options = [
        f"--schedtest-target={target}",
        f"--schedtest-repeat={REPEATS}",
        f"--schedtest-report={folder}",
    ]
    with ExitStack() as exits:
        for _ in range(os.cpu_count() or 1):
            spinner = exits.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            exits.callback(spinner.kill)
        subprocess.run(
            [sys.executable, "-m", "pytest", "-q", "--tb=no", "-n", "6", *options, *words], check=False
        )
    rounds: dict[str, list[str]] = {}
    for result in read_report(folder).report.results:
        rounds.setdefault(result.name, []).append(result.verdict)
    changed = {name: found for name, found in rounds.items() if len(set(found)) > 1}
    for name, found in changed.items():
        print(name, ", ".join(f"{found.count(verdict)} {verdict}" for verdict in sorted(set(found))))
    print(f"{len(changed)} of {len(rounds)} tests changed their verdict")
    return all(set(found) == {"passed", "known"} for found in changed.values())


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
