"""The bundled components as pods that schedtest runs, from the image that the target builds."""

import json
import re
from pathlib import Path

import pytest

SCENARIOS = [
    "eviction/absent-owner",
    "gating/one-gate",
    "operator/objects-belong-together",
    "recovery/gates-still-hold",
    "throttling/pod-counted",
]
CRASH = """
    apiVersion: sched.test/v1
    kind: Scenario
    id: crash
    steps: [create: {node: n1}, run: probe, expect: {node: n1}]
"""


@pytest.fixture(scope="module")
def report(judge, machine, ids_of):
    target = {
        "apiVersion": "sched.test/v1",
        "kind": "Target",
        "extends": str(Path(__file__).parent / "pods.yaml"),
    }
    if machine.base_image:
        target["params"] = {"baseImage": machine.base_image}
    return judge(
        *machine.kind_options,
        "--schedtest-target=pods.yaml",
        *ids_of("pods", *SCENARIOS),
        "own.sched.yaml",
        files={"pods.yaml": json.dumps(target), "own.sched.yaml": CRASH},
    )


def test_the_scenarios_pass(report, ids_of):
    assert report.not_passed(ids_of("pods", *SCENARIOS)) == {}


def test_crash(report):
    """A pod's crash is a failure, with its log and kind's. Its in-cluster settings led to the proxy."""
    for words in ("probe exited with status 3", "without a token: 401", "nodes: ['n1']"):
        assert words in report["crash"].text
    assert any(Path(re.findall(r"kind's logs go to (.*)", report["crash"].text)[0]).iterdir())
