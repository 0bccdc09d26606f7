"""What only the cluster or the set-up can bring about is never held against the component."""

from pathlib import Path

import pytest

ARGUMENTS = [f"--schedtest-target={Path(__file__).with_name('toy.yaml')}"]

scenario = pytest.mark.scenario

REPLICA_SET = """
      - create:
          apiVersion: apps/v1
          kind: ReplicaSet
          metadata: {name: web}
          spec:
            replicas: 2
            selector: {matchLabels: {app: web}}
            template:
              metadata: {labels: {app: web, toy: <quirk>}}
              spec: {containers: [{name: main, image: x}]}
"""
CLAIM = (
    "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, "
    "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1}}}}"
)
BUDGET = "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: {minAvailable: 1}}"
MOUNT = "spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}"
OFF = "annotations: {sched.test/agent: 'off'}"


def check(create, condition, *, between=""):
    """Steps that wait only briefly, since no wait would help."""
    steps = [f"create: [{create}]", between, f"expect: {{{condition}, within: 1ms}}"]
    return f"[{', '.join(filter(None, steps))}]"


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        pytest.param(
            check(BUDGET, "kind: PodDisruptionBudget, name: b, match: {status: {observedGeneration: 1}}"),
            "only the controller disruption acts on the PodDisruptionBudget b",
            id="budget",
        ),
        pytest.param(
            check(CLAIM, "kind: PersistentVolumeClaim, name: data, match: {status: {phase: Bound}}"),
            "only the controller persistentvolume-binder acts on",
            id="claim",
        ),
        pytest.param(
            check(
                f"{{node: n1}}, {CLAIM}, {{pod: p, labels: {{toy: refuse}}, {MOUNT}}}", "pod: p, is: bound"
            ),
            "binds the claim data of pod p",
            id="claim-of-a-pod",
        ),
        pytest.param(
            check(
                CLAIM,
                "kind: PersistentVolumeClaim, name: data, is: gone",
                between="delete: {kind: PersistentVolumeClaim, name: data}",
            ),
            "only the controller pvc-protection takes",
            id="finalizer",
        ),
        pytest.param(
            check(f"{{node: n1}}, {{pod: p, nodeName: n1, {OFF}}}", "pod: p, is: running"),
            "the node agent did not start pod p",
            id="not-started",
        ),
        pytest.param(
            check("{pod: p, nodeName: n2}", "pod: p, is: running"), "its node n2 does not exist", id="no-node"
        ),
        pytest.param(
            check(
                f"{{node: n1}}, {{pod: p, nodeName: n1, {OFF}}}",
                "pod: p, is: gone",
                between="delete: {pod: p}",
            ),
            "the node agent did not remove pod p",
            id="not-removed",
        ),
        pytest.param(
            check("{node: n1}, {pod: p, labels: {a: b}}", "pods: {a: b}, is: bound, count: 2"),
            "its set-up made 1 of the pods",
            id="too-few-pods",
        ),
    ],
)
@scenario("steps: <steps>")
def test_error(result, steps, reason):
    assert result.outcome == "error", (steps, result.text)
    assert reason in result.text


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param(
            check(f"{{node: n1}}, {{pod: p, labels: {{toy: refuse}}, {OFF}}}", "pod: p, is: running"),
            id="not-bound",
        ),
        pytest.param(check(f"{{node: n1}}, {{pod: p, nodeName: n1, {OFF}}}", "pod: p, is: gone"), id="kept"),
        pytest.param(
            check(
                "{node: n1}, {pod: p, labels: {a: b, toy: delete}}",
                "pods: {a: b}, is: bound",
                between="expect: {pod: p, is: gone}",
            ),
            id="removed-by-the-component",
        ),
    ],
)
@scenario("steps: <steps>")
def test_still_a_failure(result, steps):
    """The component's part came first, and it did not do it."""
    assert result.outcome == "failed", (steps, result.text)


@pytest.mark.parametrize("quirk", ["none"])
@pytest.mark.parametrize("verb", ["expect: {within: 1ms,", "stays: {"], ids=["expect", "stays"])
@scenario("    steps:" + REPLICA_SET + "      - <verb> pods: {app: web}, is: unbound}")
def test_controller_not_named(result, verb, quirk):
    assert result.outcome == "error", (verb, quirk, result.text)
    assert "add replicaset to the scenario's 'controllers'" in result.text


@pytest.mark.parametrize(("pods", "quirk", "outcome"), [(0, "none", "error"), (9, "ignore", "failed")])
@scenario(
    """
    controllers: [replicaset]
    steps:
      - create: {node: n1}
      - create:
          apiVersion: v1
          kind: ResourceQuota
          metadata: {name: q}
          spec: {hard: {pods: <pods>}}
          status: {hard: {pods: <pods>}, used: {pods: 0}}"""
    + REPLICA_SET
    + """
      - expect: {kind: ReplicaSet, name: web, match: {status: {observedGeneration: 1}}}
      - expect: {pods: {app: web}, is: bound, count: 2, within: 1ms}
"""
)
def test_quota(result, pods, quirk, outcome):
    """Pods that the quota refuses are an error. Pods that it admits are the scheduler's to bind."""
    assert result.outcome == outcome, (pods, quirk, result.text)
    assert ("exceeded quota" in result.text) == (outcome == "error")
