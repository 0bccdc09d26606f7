"""The tutorial's commands work as they are printed."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_schedtest.cluster.binaries import find_binaries

PAGE = (Path(__file__).parents[2] / "docs" / "testing-your-scheduler.md").read_text()


@pytest.mark.slow
def test_from_a_binary_to_a_report(command, tmp_path):
    """With kube-scheduler as the program, and one scenario selected."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "acme-scheduler").symlink_to(find_binaries(None, None) / "kube-scheduler")
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    output = ""
    for language, text in re.findall(r"```(console|yaml)\n(.*?)```", PAGE, re.DOTALL):
        program, *words = shlex.split(text)
        if language == "yaml":
            with (tmp_path / "acme.yaml").open("a") as target:
                target.write(text)
        elif program == "schedtest":
            ran = command(*words)
            assert ran.status == 0, ran
            output += ran.out
        else:
            argv = [sys.executable, "-m", program, *words, "schedtest/suites/gating/one-gate.sched.yaml"]
            argv += ["-k", "gating-one-gate"]
            done = subprocess.run(argv, env=env, capture_output=True, text=True, timeout=600, check=False)
            assert done.returncode == 0, done.stdout + done.stderr
    assert re.findall(r"^ok +(target|canary|metrics|permit) ", output, re.MULTILINE) == [
        "target",
        "canary",
        "metrics",
        "permit",
    ]
    results = json.loads((tmp_path / "report" / "report.json").read_text())["results"]
    assert [(r["id"], r["target"], r["verdict"]) for r in results] == [("gating-one-gate", "acme", "passed")]
