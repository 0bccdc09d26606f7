"""A count of requests with `per` does not depend on how long its step lasts."""

import pytest

ARGUMENTS = []


@pytest.mark.parametrize(("per", "outcome"), [("100ms", "passed"), ("60s", "failed")])
@pytest.mark.scenario("""
    steps:
      - create: {node: n1}
      - fault: {request: bind, pod: p, do: fail, times: 12}
      - create: {pod: p}
      - expect: {pod: p, is: bound}
      - stays: {requests: bind, pod: p, count: {max: 8}, per: <per>}
    """)
def test_thirteen_binds_with_back_off(result, per, outcome):
    assert result.outcome == outcome, result.text
    assert outcome == "passed" or f"at most 8 bind requests for pod p in any {per}" in result.text


def test_per_needs_a_count_of_requests(judge):
    scenario = """
        apiVersion: sched.test/v1
        kind: Scenario
        id: s
        steps: [create: {pod: p}, stays: {pod: p, is: unbound, per: 1s}]
    """
    assert "'per' gives a rate of requests" in judge("s.sched.yaml", files={"s.sched.yaml": scenario}).output
