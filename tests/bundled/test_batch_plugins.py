"""What the bundled gang and quota plugins do beyond the rules that every scheduler is held to."""

import pytest

pytestmark = pytest.mark.slow

ARGUMENTS = []
GANG = """
      - do: {create-gang: {gang: g, size: SIZE}}
      - create:
          {pod: "m${i}", count: SIZE, cpu: 1, priority: 50, labels: &g {scheduling.x-k8s.io/pod-group: g}}"""


def gang(size):
    return GANG.replace("SIZE", str(size))


@pytest.mark.scenario(f"""
    requires: [metrics]
    steps:
      - create: {{node: n1, cpu: 2}}{gang(3)}
      - expect: {{pods: *g, is: unschedulable, match: {{status: {{nominatedNodeName: null}}}}}}
      - create: {{node: useless, cpu: 500m}}
      - expect: {{attempts: {{max: 3}}}}
      - stays: {{pods: *g, is: unbound, for: 500ms}}
      - expect: {{attempts: {{max: 3}}}}
    """)
def test_a_gang_that_does_not_fit_rests(result):
    assert result.outcome == "passed", result.text


@pytest.mark.scenario(f"""
    steps:
      - create: {{node: "n${{i}}", count: 20, cpu: 9}}{gang(200)}
      - stays: {{pods: *g, is: unbound}}
      - create: {{node: last, cpu: 20}}
      - expect: {{pods: *g, is: bound, count: 200}}
    """)
def test_a_large_gang(result):
    assert result.outcome == "passed", result.text


@pytest.mark.scenario(f"""
    steps:
      - create: {{node: n1}}
      - do: {{create-queue: {{queue: "${{namespace}}", cpu: 2000}}}}{gang(3)}
      - stays: {{pods: *g, is: unbound}}
      - do: {{set-queue-limit: {{queue: "${{namespace}}", cpu: 3000}}}}
      - expect: {{pods: *g, is: bound, count: 3}}
    """)
def test_a_gang_waits_for_quota_as_a_whole(result):
    assert result.outcome == "passed", result.text


@pytest.mark.scenario(f"""
    steps:
      - create: [{{node: n1, cpu: 2}}, {{node: n2, cpu: 2}}, {{namespace: b}}]
      - do: {{create-elastic-queue: {{queue: "${{namespace}}", guarantee: 3000}}}}
      - do: {{create-elastic-queue: {{queue: "${{namespaces.b}}", guarantee: 1000}}}}
      - create: {{pod: "b${{i}}", count: 4, namespace: b, cpu: 1}}
      - expect: {{pods: {{}}, namespace: b, is: running, count: 4}}{gang(3)}
      - expect: [{{pods: *g, is: bound, count: 3}}, {{pods: {{}}, namespace: b, is: removed, count: 3}}]
    """)
def test_a_gang_reclaims_on_several_nodes(result):
    assert result.outcome == "passed", result.text


@pytest.mark.scenario("""
    steps:
      - create: [{node: n1, labels: {for: owner}}, {node: n2}, {namespace: b}]
      - do: {create-elastic-queue: {queue: "${namespace}", guarantee: 1000}}
      - do: {create-elastic-queue: {queue: "${namespaces.b}", guarantee: 1000}}
      - create: {pod: "b${i}", count: 2, namespace: b, cpu: 1, nodeName: n2}
      - create: {pod: owner, cpu: 1, spec: {nodeSelector: {for: owner}}}
      - expect: [{pod: owner, boundTo: n1}, {pods: {}, namespace: b, is: removed, count: 1}]
    """)
def test_quota_is_reclaimed_from_another_node(result):
    assert result.outcome == "passed", result.text


@pytest.mark.scenario("""
    steps:
      - create: {node: n1}
      - do: {create-queue: {queue: "${namespace}", cpu: 2000}}
      - create: {pod: "low${i}", count: 2, cpu: 1, nodeName: n1}
      - create: {pod: high, cpu: 1, priority: 50}
      - expect: [{pod: high, is: bound}, {pods: {}, is: removed, count: 1}]
    """)
def test_priority_preempts_within_a_quota(result):
    assert result.outcome == "passed", result.text


@pytest.mark.scenario("""
    steps:
      - create: {node: n1}
      - create: {pod: p, gates: sched.test/hold}
      - expect: {pod: p, is: gated}
      - patch: {pod: p, merge: {spec: {schedulingGates: null}}}
      - expect: {pod: p, is: gated}
    """)
def test_a_pod_without_a_gate_is_not_gated(result):
    assert result.outcome == "failed"
    assert "step 5" in result.text
    assert "pod p is bound to n1" in result.text
