"""Targets with controllers, a webhook and steps for each namespace, on the scheduler in pipeline.yaml."""

import json
from pathlib import Path

import pytest

TARGET = Path(__file__).with_name("pipeline.yaml")
ARGUMENTS = [f"--schedtest-target={TARGET}"]

_TWO_SCENARIOS = """
    import pytest
    from kubernetes import client

    GROUPERS = []

    @pytest.mark.parametrize("round_", [1, 2])
    def test_starts_clean(schedtest, round_):
        api = client.CoreV1Api(schedtest.api_client)
        assert api.list_config_map_for_all_namespaces(label_selector="pipeline").items == []
        schedtest.create({"node": "n1"})
        schedtest.create({"pod": "p"})
        pod = schedtest.expect({"pod": "p", "is": "bound"})
        GROUPERS.append(pod["metadata"]["annotations"]["grouper"])
        assert len(set(GROUPERS)) == 1
"""


@pytest.mark.parametrize("process", ["grouper", "binder"])
@pytest.mark.scenario("""
    steps:
      - create: {node: n1}
      - create: {pod: p, labels: {slow: <process>}}
      - stays: {pod: p, is: unbound}
""")
def test_catching_up_waits_for_each_process(result, process):
    """Canaries overtake the pod in that process, so they alone would let the check pass."""
    assert result.outcome == "failed", process
    assert "binder: bind pod p to n1" in result.text


@pytest.mark.scenario("""
    requires: [example.com/queues]
    steps:
      - create: [{node: n1}, {namespace: red}]
      - create: [{pod: p}, {pod: q, namespace: red}]
      - expect:
          - {pod: p, is: bound, match: {metadata: {labels: {admitted-at: pods}}}}
          - {pod: q, namespace: red, is: bound}
          - kind: ConfigMap
            name: settings
            namespace: default
            match:
              data:
                filled: hello pipeline
                script: for port in 1 2; do echo $${port} $${HOME} $${params} $${k8s}; done
""")
def test_setup_webhook_and_variables(result):
    """The failures above have put the webhook through a restart."""
    assert result.outcome == "passed", result.text


@pytest.mark.scenario("""
    steps:
      - create: {pod: p, labels: {deny: "yes"}}
      - expect: {pod: p, is: unschedulable}
""")
def test_a_webhook_can_deny(result):
    assert result.outcome == "error"
    assert "the webhook says no" in result.text


@pytest.mark.parametrize(
    ("feature", "outcome"), [("example.com/queus", "error"), ("other.org/gpus", "skipped")]
)
@pytest.mark.scenario("""
    requires: [<feature>]
    steps: [{create: {pod: p}}, {expect: {pod: p, is: unschedulable}}]
""")
def test_a_vendors_feature_that_the_target_lacks(result, feature, outcome):
    assert result.outcome == outcome
    assert feature in result.text


@pytest.mark.scenario("""
    steps:
      - fault: {request: bind, do: fail}
      - create: {pod: p, labels: {refuse: "yes"}}
      - expect: {pod: p, is: unschedulable}
""")
def test_a_fault_that_the_scheduler_never_reached(result):
    assert result.outcome == "error"
    assert "the target never got as far" in result.text
    assert "to the very end" in result.text
    assert "Arm it" not in result.text


def test_controllers_are_kept_and_their_objects_are_not(judge):
    """No garbage collector runs, and canaries get groups too. A hung binder fails no later scenario."""
    hang = """
        def test_hang(schedtest):
            schedtest.create({"node": "n1"})
            schedtest.create({"pod": "p", "labels": {"hang": "binder"}})
            schedtest.expect({"requests": {"verb": "create", "resource": "configmaps", "by": "scheduler"}})

        def test_next(schedtest):
            schedtest.create({"node": "n1"})
            schedtest.create({"pod": "p"})
            schedtest.expect({"pod": "p", "is": "bound"})
    """
    report = judge(
        *ARGUMENTS, "test_a.py", "test_b.py", files={"test_a.py": _TWO_SCENARIOS, "test_b.py": hang}
    )
    assert [result.outcome for result in report.results.values()] == ["passed"] * 4, report.output
    assert "scheduler or binder or grouper of pipeline hung after test_hang" in report.output


@pytest.mark.slow
def test_a_targets_controllers_and_api_settings(judge):
    """The option overrides the target, and a scenario adds to both with a new API server."""
    target = {
        "apiVersion": "sched.test/v1",
        "kind": "Target",
        "extends": str(Path(__file__).with_name("toy.yaml")),
        "controllers": ["garbagecollector"],
        "featureGates": {"PodLevelResources": True},
    }
    scenarios = """
        apiVersion: sched.test/v1
        kind: Scenario
        id: collected
        runtimeConfig: {resource.k8s.io/v1beta1: true}
        steps:
          - create: {apiVersion: resource.k8s.io/v1beta1, kind: DeviceClass, metadata: {name: c}, spec: {}}
          - create: {apiVersion: v1, kind: ConfigMap, metadata: {name: owner}}
          - create: {pod: p, owner: {kind: ConfigMap, name: owner}, spec: {resources: {limits: {cpu: 1}}}}
          - expect: {pod: p, match: {spec: {resources: null}}}
          - delete: {kind: ConfigMap, name: owner}
          - expect: {pod: p, is: gone}
        ---
        apiVersion: sched.test/v1
        kind: Scenario
        id: contradicted
        featureGates: {PodLevelResources: true}
        steps: [{create: {pod: p}}, {expect: {pod: p, is: unschedulable}}]
        ---
        apiVersion: sched.test/v1
        kind: Scenario
        id: ownerless
        steps: [{create: {pod: p, owner: absent}}, {expect: {pod: p, is: unschedulable}}]
    """
    files = {"target.yaml": json.dumps(target), "own.sched.yaml": scenarios}
    options = ["--schedtest-target=target.yaml", "--schedtest-feature-gates=PodLevelResources=false"]
    report = judge(*options, "own.sched.yaml", files=files)
    assert report["collected"].outcome == "passed", report.output
    assert "needs PodLevelResources=true" in report["contradicted"].text
    assert "the target's garbage collector" in report["ownerless"].text
    assert report.status == 0
