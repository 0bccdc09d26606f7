"""Each condition is true when it should be, and false when it should be."""

from pathlib import Path

import pytest

ARGUMENTS = [f"--schedtest-target={Path(__file__).with_name('toy.yaml')}"]

scenario = pytest.mark.scenario

# A pod in each state. The conditions in the first `expect` are the true ones.
WORLD = """
    steps:
      - create: [{node: n1, cpu: 2}, {node: n2, unschedulable: true}]
      - create:
          - {pod: placed, labels: {app: x}}
          - {pod: unstarted, labels: {app: x}, annotations: {sched.test/agent: "off"}}
          - {pod: big, cpu: 3, labels: {app: x}}
          - {pod: gated, gates: [g]}
          - {pod: evicted, nodeName: n1, labels: {toy: evict}}
          - {pod: spared, nodeName: n1, labels: {toy: evict-dry}}
          - {pod: deleted, nodeName: n1, labels: {toy: delete}, annotations: {sched.test/agent: "off"}}
          - {pod: forged, labels: {toy: ignore},
             merge: {status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}}}
      - expect:
          - {pod: placed, is: running, boundTo: [n2, n1]}
          - {pod: unstarted, is: bound}
          - {pod: big, is: unschedulable}
          - {pod: evicted, is: evicted}
          - {pod: evicted, is: gone}
          - {pod: evicted, is: removed}
          - {pod: deleted, is: terminating}
          - {pod: deleted, is: removed}
          - {pods: {app: x}, is: bound, count: {min: 2}}
          - {requests: evict, pod: spared}
          - {requests: {resource: bindings, by: scheduler, status: 201}, pods: {app: x}, count: {min: 2}}
          - {requests: {verb: [patch, update], resource: pods/status}, pod: big}
"""

FALSE = {
    "{pod: placed, boundTo: n2}": ("pod placed to be bound to n2", "pod placed is bound to n1"),
    "{pod: placed, is: unbound}": ("pod placed to be unbound", "pod placed is bound to n1"),
    "{pod: placed, is: unschedulable}": ("pod placed to be unschedulable", "is bound to n1"),
    "{pod: unstarted, is: running}": ("pod unstarted to be running", "is bound to n1 (Pending)"),
    "{pod: gated, is: unschedulable}": ("pod gated to be unschedulable", "still has the gate g"),
    "{pod: forged, is: unschedulable}": ("pod forged to be unschedulable", "did not write itself"),
    "{pod: big, is: held}": ("pod big to be held", "wrote PodScheduled=False"),
    "{pod: deleted, is: evicted}": ("pod deleted to be evicted", "was deleted, not evicted"),
    "{pod: spared, is: evicted}": ("pod spared to be evicted", "has not been evicted"),
    "{pod: deleted, is: gone}": ("pod deleted to be gone", "is still terminating"),
    "{pod: evicted, is: terminating}": ("pod evicted to be terminating", "does not exist"),
    "{node: n1, is: removed}": ("node n1 to be removed", "is not being deleted"),
    "{node: n3, mayNotExist: true}": ("node n3 to exist", "node n3 does not exist"),
    "{pods: {app: y}, is: bound, mayNotExist: true}": (
        "pods labelled {app: y} to be bound",
        "there are no pods",
    ),
    "{pods: {app: x}, is: bound, count: 1}": (
        "exactly 1 pod labelled {app: x} to be bound",
        "true of 2 (placed, unstarted) out of 3",
    ),
    "{node: n2, match: {spec: {unschedulable: null}}}": (
        "node n2 to match {spec: {unschedulable: null}}",
        "spec.unschedulable is true, not absent",
    ),
    "{requests: bind, count: {max: 1}}": ("at most 1 bind request", "there were 2"),
    "{requests: evict, pod: deleted}": ("at least 1 eviction request for pod deleted", "there were none"),
}

# Only the node agent or the scenario's set-up could have made these true.
NOT_THE_SCHEDULERS_PART = [
    "{pod: unstarted, is: running}",
    "{pod: deleted, is: gone}",
    "{pods: {app: y}, is: bound, mayNotExist: true}",
]


@scenario(
    WORLD
    + """
      - stays:
          - {pod: gated, is: unbound}
          - {requests: bind, count: 2}
          - {pods: {app: x}, count: {min: 1, max: 3}}
      - expect: {pods: {}, is: evicted, count: 1}
    """
)
def test_true(result):
    """Every state is recognised."""
    assert result.outcome == "passed", result.text


@pytest.mark.parametrize("condition", FALSE)
@scenario(WORLD + "      - {expect: <condition>, within: 50ms}")
def test_false(result, condition):
    """No state passes for another, and the finding says what was so instead."""
    expected, happened = FALSE[condition]
    if condition in NOT_THE_SCHEDULERS_PART:
        assert result.outcome == "error", result.text
        assert f"expected: {expected}" in result.text
    else:
        assert result.outcome == "failed", result.text
        assert "step 4:" in result.text
        assert result.text.startswith(f"expected {expected}")
    assert happened in result.text.partition("happened:")[2].partition("\n")[0]


@pytest.mark.parametrize(
    "condition", ["{pod: p, is: unbound}", "{pods: {}, is: bound, count: 0}", "{requests: bind, count: 0}"]
)
@scenario("""
    steps:
      - stop: scheduler
      - create: [{node: n1}, {pod: p}]
      - start: scheduler
      - expect: <condition>
""")
def test_upper_bound(result, condition):
    """A bound that holds at first, while the scheduler is still loading, is checked again."""
    assert result.outcome == "failed", condition
    assert "bind pod p to n1" in result.text


@scenario("""
    steps:
      - create: {node: n1}
      - fault: {request: bind, do: fail}
      - create: {pod: p}
      - stays: {pod: p, is: unbound}
""")
def test_failed_attempt_is_not_unbound(result):
    """`unbound` is about attempts, not only about the pod's state."""
    assert result.outcome == "failed"
    assert "has no node, but toy tried to bind it to n1" in result.text


@scenario("""
    steps:
      - create: {pod: p, nodeName: n1, labels: {toy: evict}}
      - expect: [{pod: p, is: evicted}, {pod: p, is: gone}]
      - create: {pod: p, nodeName: n1}
      - stays: {pods: {}, is: evicted, count: 0}
""")
def test_namesake_is_not_evicted(result):
    """A pod that a step creates does not inherit the eviction of an earlier one."""
    assert result.outcome == "passed", result.text


@scenario("""
    steps:
      - create: {pod: p, gates: [g], labels: {toy: flicker}}
      - stays: {pod: p, match: {metadata: {labels: {flicker: null}}}, for: 1m}
""")
def test_stays_sees_a_passing_state(result):
    """A state that is undone at once still breaks it."""
    assert result.outcome == "failed"
    assert "metadata.labels.flicker is yes, not absent" in result.text


@scenario("""
    steps:
      - create: {pod: early, gates: [g], as: early}
      - stays: {pod: early, is: unbound, for: 1s}
      - create: {pod: late, gates: [g]}
      - expect:
          pod: late
          match: {metadata: {creationTimestamp: {$not: "${early.metadata.creationTimestamp}"}}}
""")
def test_stays_for(result):
    """It lasts as long as it says, by the API server's clock."""
    assert result.outcome == "passed", result.text


@pytest.mark.parametrize(
    ("condition", "outcome"),
    [
        ("{pods: {flicker: 'yes'}, namespace: other, count: 0}", "failed"),
        ("{requests: {verb: patch, namespace: other}, count: 0}", "failed"),
        ("{requests: bind, pod: p, namespace: other, count: 0}", "failed"),
        ("[{pod: p, namespace: other, match: {spec: {schedulerName: toy}}}, {pods: {}, count: 0}]", "passed"),
    ],
)
@scenario("""
    always: <condition>
    steps:
      - create: [{node: n1}, {namespace: other}, {pod: p, namespace: other, labels: {toy: flicker}}]
""")
def test_always(result, condition, outcome):
    """It holds from before its objects and aliases exist until the component has caught up."""
    assert result.outcome == outcome, (condition, result.text)
    assert ("at every moment" in result.text) == (outcome == "failed")
