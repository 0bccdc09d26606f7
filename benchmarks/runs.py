"""Running pytest as a user does, and noting when each verdict comes."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

NO_OTHERS = ("-p", "no:hypothesispytest", "-p", "no:anyio")
"""Plugins that come with the development tools, and not with schedtest."""
ONE_POD = [{"create": {"node": "n1"}}, {"create": {"pod": "p"}}, {"expect": {"pod": "p", "is": "bound"}}]


class Verdict(NamedTuple):
    """Seconds from the command, and pytest's own resident memory in MB."""

    at: float
    memory: float


def write_scenarios(folder: Path, steps: list[object], count: int = 1) -> str:
    """A file for each, in a new folder."""
    folder.mkdir()
    for number in range(count):
        scenario = {"apiVersion": "sched.test/v1", "kind": "Scenario", "id": f"s{number}", "steps": steps}
        (folder / f"s{number}.sched.yaml").write_text(json.dumps(scenario))
    return str(folder)


def environment() -> dict[str, str]:
    """An installed package has its byte code."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}


def verdicts(folder: Path, *words: str) -> list[Verdict]:
    """Every test must pass."""
    command = [sys.executable, "-u", "-m", "pytest", "-p", "schedtest", *NO_OTHERS, "-v", *words]
    found, output, began = [], [], time.monotonic()
    with subprocess.Popen(command, cwd=folder, env=environment(), stdout=subprocess.PIPE, text=True) as run:
        for line in run.stdout or ():
            output.append(line)
            if " PASSED" in line:
                resident = re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{run.pid}/status").read_text())
                found.append(
                    Verdict(time.monotonic() - began, int(resident[0]) * 1024 / 1e6 if resident else 0)
                )
    if run.returncode:
        sys.exit("".join(output[-60:]))
    return found
