"""The harness against kube-scheduler, which speaks protobuf and backs off as real clients do."""

import pytest

ARGUMENTS = ["--schedtest-target=kube-scheduler"]

scenario = pytest.mark.scenario


@scenario("steps: [create: [{node: n1}, {pod: p}], stays: {pod: p, is: unbound}]")
def test_bind_target(result):
    """The node is read from its protobuf request."""
    assert "scheduler: bind pod p to n1 (POST pods/binding) -> 201" in result.text


@scenario("""
    steps:
      - create: [{node: n1}, {node: n2, taints: ["soft:PreferNoSchedule"]}]
      - fault: {watch: nodes, do: expire}
      - patch: {node: n1, merge: {spec: {unschedulable: true}}}
      - create: {pod: p}
      - expect: [{pod: p, boundTo: n2}, {requests: {verb: list, resource: nodes}}]
""")
def test_lost_watch(result):
    """It is given no pod while it is still backing off from a lost watch, with a stale cache."""
    assert result.outcome == "passed", result.text


@scenario("""
    steps:
      - create: {node: n1}
      - fault: {request: bind, do: fail, times: 1}
      - create: {pod: p}
      - expect: {requests: bind, count: 1}
""")
def test_retry_in_back_off(result):
    """Canaries overtake a pod in back-off, and an upper bound is checked after its retry all the same."""
    assert result.outcome == "failed"
    assert "there were 2" in result.text


@pytest.mark.slow
def test_gating_suite_can_fail(judge):
    """Without its SchedulingGates plugin the pods look right, and the bind attempts give it away."""
    target = """
        apiVersion: sched.test/v1
        kind: Target
        name: gateless
        extends: kube-scheduler
        params: {plugins: {multiPoint: {disabled: [{name: SchedulingGates}]}}}
    """
    report = judge(
        "--schedtest-target=gateless.yaml", "--schedtest-suite=gating", files={"gateless.yaml": target}
    )
    failures = [result.text for result in report.results.values() if result.outcome == "failed"]
    attempts = [text for text in failures if "(invariant no-gated-bind)" in text]
    assert report.status == 1, report.output
    assert len(attempts) > len(report.results) / 2, report.output
    assert all("(POST pods/binding) -> 409" in text for text in attempts), report.output
    assert {result.outcome for result in report.results.values()} >= {"passed", "failed"}
    assert "error" not in {result.outcome for result in report.results.values()}
