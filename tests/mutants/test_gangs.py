"""Runs the gang scenarios and the `gang` driver on the bundled scheduler."""

from pathlib import Path

import pytest

ARGUMENTS = [f"--schedtest-target={Path(__file__).with_name('gang.yaml')}"]
HELD_AGAIN = ("event-during-wait", "node-deleted-while-held", "rejected-pod-returns")


@pytest.mark.slow
def test_permit_suite(judge):
    """All of it passes, but for the scenarios that hold a pod a second time."""
    report = judge(*ARGUMENTS, "--schedtest-suite=permit")
    for name, result in report.results.items():
        if name.removeprefix("permit-").startswith(HELD_AGAIN):
            assert (result.outcome, "held again after a refusal" in result.text) == ("skipped", True), name
        else:
            assert result.outcome == "passed", result.text
    assert len(report.results) >= 17


@pytest.mark.scenario("""
    steps:
      - create: {node: n1}
      - create: {pod: p, hold: true}
      - permit: {pod: p, do: allow}
      - expect: [{pods: {}, count: 1}, {kind: Node, labels: {}, count: 1}, {requests: bind, count: 1}]
    """)
def test_the_drivers_own_objects_are_not_counted(result):
    assert result.outcome == "passed", result.text


@pytest.mark.scenario("""
    steps:
      - create: {node: n1, cpu: 1}
      - create: {pod: p, cpu: 2, hold: true}
      - expect: {pod: p, is: held, within: 200ms}
    """)
def test_a_refused_pod_is_not_held(result):
    assert result.outcome == "failed"
    assert "PodScheduled=False" in result.text
