"""One run on the real kind. It needs a container engine, so it runs only in `tox -e kind`.

SCHEDTEST_KIND_OPTIONS adds options to the run, and SCHEDTEST_BASE_IMAGE names another base for the image.
"""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from pytest_schedtest.files.shipped import SUITES
from pytest_schedtest.scenario.loading import load_scenarios

pytestmark = pytest.mark.skipif(os.environ.get("SCHEDTEST_KIND") != "1", reason="run `tox -e kind`")

HERE = Path(__file__).parent
PLAN = {
    "bundled": [
        "bind/*",
        "gating/*",
        "eviction/end-to-end",
        "operator/scheduler-schedules",
        "permit/held-until-allowed",
        "placement/other-schedulers-pod",
        "preemption/basic",
        "recovery/node-gone-in-gap",
        "requeue/node-uncordoned",
        "throttling/pod-counted",
    ],
    "pods": [
        "eviction/absent-owner",
        "gating/one-gate",
        "operator/objects-belong-together",
        "recovery/gates-still-hold",
        "throttling/pod-counted",
    ],
    "installed": ["throttling/count-reached"],
}
OWN = """
    apiVersion: sched.test/v1
    kind: Scenario
    id: crash
    steps: [create: {node: n1}, run: probe, expect: {node: n1}]
    ---
    apiVersion: sched.test/v1
    kind: Scenario
    id: deployed
    steps:
      - expect:
          kind: Deployment
          namespace: kube-system
          match: {metadata: {name: {$regex: ^schedtest-}}, status: {readyReplicas: 1}}
          count: {min: 4}
      - create:
          {apiVersion: sched.test/v1, kind: SecondaryScheduler, metadata: {name: a}, spec: {disabled: true}}
      - expect: {kind: SecondaryScheduler, name: a, match: {status: {conditions: [{reason: Disabled}]}}}
"""


def ids_of(target):
    paths = [path for name in PLAN[target] for path in sorted(SUITES.glob(f"{name}.sched.yaml"))]
    return [
        f"schedtest/suites/{path.relative_to(SUITES)}::{scenario.id}[{f'{case.name}-{target}'.lstrip('-')}]"
        for path in paths
        for scenario in load_scenarios(path)
        for case in scenario.cases
    ]


@pytest.fixture(scope="module")
def report(judge):
    pods = {"apiVersion": "sched.test/v1", "kind": "Target", "extends": str(HERE / "pods.yaml")}
    if base := os.environ.get("SCHEDTEST_BASE_IMAGE"):
        pods["params"] = {"baseImage": base}
    return judge(
        "--schedtest-cluster=kind",
        *shlex.split(os.environ.get("SCHEDTEST_KIND_OPTIONS", "")),
        *(f"--schedtest-target={name}" for name in ("bundled", "pods.yaml", HERE / "installed.yaml")),
        *(test for target in PLAN for test in ids_of(target)),
        "own.sched.yaml::crash[pods]",
        "own.sched.yaml::deployed[installed]",
        files={"pods.yaml": json.dumps(pods), "own.sched.yaml": OWN},
    )


@pytest.mark.parametrize("target", PLAN)
def test_scenarios(report, target):
    """They pass with components on the host, as pods, and installed."""
    for test in ids_of(target):
        result = report[test.rpartition("::")[2]]
        assert result.outcome == "passed", result.text


def test_shipped_deployments(report):
    """All four come up, and the operator works under its own account and Lease."""
    assert report["deployed"].outcome == "passed", report["deployed"].text


def test_crash(report):
    """A pod's crash is a failure, with its log and kind's. Its in-cluster settings led to the proxy."""
    for words in ("probe exited with status 3", "without a token: 401", "nodes: ['n1']"):
        assert words in report["crash"].text
    assert any(Path(re.findall(r"kind's logs go to (.*)", report["crash"].text)[0]).iterdir())


def test_cluster_comes_and_goes(report):
    """With progress on the way."""
    assert "Starting control-plane" in report.output
    [name] = re.findall(r"deleting the kind cluster (\S+)", report.output)
    engine = os.environ.get("KIND_EXPERIMENTAL_PROVIDER", "docker")
    assert (
        name not in subprocess.run([engine, "ps", "--all"], capture_output=True, text=True, check=True).stdout
    )
