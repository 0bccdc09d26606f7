"""Runs pytest as a user does, and records when each verdict comes."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

NO_OTHER_PLUGINS = ("-p", "no:hypothesispytest", "-p", "no:anyio")
"""Disables the plugins that come with the development tools, and not with schedtest."""
ONE_POD = [{"create": {"node": "n1"}}, {"create": {"pod": "p"}}, {"expect": {"pod": "p", "is": "bound"}}]


class TimedVerdict(NamedTuple):
    """Holds the seconds since pytest was started, and pytest's own resident memory in MB."""

    at: float
    memory: float


def write_scenarios(folder: Path, steps: list[object], count: int = 1) -> str:
    """Writes `count` scenario files into a new folder, and returns its path."""
    folder.mkdir()
    for number in range(count):
        scenario = {"apiVersion": "sched.test/v1", "kind": "Scenario", "id": f"s{number}", "steps": steps}
        (folder / f"s{number}.sched.yaml").write_text(json.dumps(scenario))
    return str(folder)


def environment() -> dict[str, str]:
    """Allows bytecode to be cached, as it is for an installed package."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def seconds_of(folder: Path, *words: str, source: Path | None = None) -> float:
    """Returns how long a whole run takes, and exits if it fails. `source` is another checkout to run."""
    command = [sys.executable, "-m", "pytest", "-p", "schedtest", *NO_OTHER_PLUGINS, "-q", *words]
    env = environment() | ({"PYTHONPATH": str(source)} if source else {})
    began = time.monotonic()
    run = subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode:
        sys.exit(run.stdout[-6000:])
    return time.monotonic() - began


def verdicts(folder: Path, *words: str) -> list[TimedVerdict]:
    """Runs pytest with these arguments, and exits if any test does not pass."""
    command = [sys.executable, "-u", "-m", "pytest", "-p", "schedtest", *NO_OTHER_PLUGINS, "-v", *words]
    found, output, began = [], [], time.monotonic()
    with subprocess.Popen(command, cwd=folder, env=environment(), stdout=subprocess.PIPE, text=True) as run:
        for line in run.stdout or ():
            output.append(line)
            if " PASSED" in line:
                resident = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{run.pid}/status").read_text())
                found.append(
                    TimedVerdict(time.monotonic() - began, int(resident[0]) * 1024 / 1e6 if resident else 0)
                )
    if run.returncode:
        sys.exit("".join(output[-60:]))
    return found
