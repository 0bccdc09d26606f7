"""A correct scheduler that only lists, on a timer, and waits for each bind gets no false failure."""

from pathlib import Path

import pytest

ARGUMENTS = ["--schedtest-target=poller.yaml"]
FILES = {
    "poller.yaml": f"""
        apiVersion: sched.test/v1
        kind: Target
        name: poller
        schedulerName: toy
        components:
          toy:
            command: ["${{python}}", -S, "{Path(__file__).with_name("toy_scheduler.py")}", poll]
        maxBackoff: 50ms
        retryPeriod: 100ms
        settle: 200ms
    """
}

scenario = pytest.mark.scenario


@scenario("""
    steps:
      - create: [{node: n1}, {node: n2}, {pod: p, gates: [g]}]
      - stays: {pod: p, is: unbound}
      - patch: {node: n1, merge: {spec: {unschedulable: true}}}
      - patch: {pod: p, merge: {spec: {schedulingGates: null}}}
      - expect: [{pod: p, boundTo: n2}, {requests: bind, count: 1}]
""")
def test_changes_arrive_in_order(result):
    """It knows of the cordon before it sees the pod."""
    assert result.outcome == "passed", result.text


@scenario("""
    steps:
      - create: [{node: n1, cpu: 1}, {pod: blocker, cpu: 1, nodeName: n1}, {pod: p, cpu: 1}]
      - expect: {pod: p, is: unschedulable}
      - stays: {pod: p, is: unbound}
      - delete: {pod: blocker}
      - expect: {pod: p, boundTo: n1}
""")
def test_wake_up(result):
    """Retrying on a timer is as good as waking."""
    assert result.outcome == "passed", result.text


@pytest.mark.parametrize("action", ["hold", "hold-reply"])
@scenario("""
    steps:
      - create: {node: n1, cpu: 1}
      - fault: {request: bind, pod: p, do: <action>}
      - create: {pod: p, cpu: 1}
      - expect: {requests: bind, pod: p}
      - create: [{node: n2, unschedulable: true}, {pod: rival, cpu: 1}]
      - stays: {pod: rival, is: unbound}
      - release: all
      - expect: [{pod: p, boundTo: n1}, {pod: rival, is: unschedulable}]
""")
def test_blocked_in_a_bind(result, action):
    """While the scenario holds its bind, it owes no canary an answer."""
    assert result.outcome == "passed", (action, result.text)


@scenario("steps: [create: [{node: n1}, {pod: p}], stays: {pod: p, is: unbound}]")
def test_slowness_hides_nothing(result):
    """A bind that comes only with the next list still breaks a `stays`."""
    assert result.outcome == "failed"


@scenario("""
    steps:
      - fault: {watch: pods, do: pause}
      - create: [{node: n1}, {pod: p}]
      - stays: {pod: p, is: unbound}
""")
def test_watch_fault(result):
    """A scenario that relies on withholding events can't judge it, and does not fail it."""
    assert result.outcome == "skipped"
    assert "does not watch pods" in result.text
