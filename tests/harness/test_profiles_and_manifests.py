"""kube-scheduler with several profiles, and manifest files that are applied as kubectl would."""

import pytest

ARGUMENTS = ["--schedtest-target=target.yaml"]
FILES = {
    # The profile `careless` has a real defect, and `hidden` is in no file that schedtest can know of.
    "target.yaml": """
        apiVersion: sched.test/v1
        kind: Target
        name: profiles
        schedulerName: main
        install: [installed.yaml]
        maxBackoff: 1s
        podTemplate: {metadata: {labels: {queue: a}}}
        components:
          scheduler:
            command:
              - sh
              - -c
              - >-
                cat config.yaml more > all &&
                exec "${bin}/kube-scheduler" --config=all --secure-port=0 --leader-elect=false
            files:
              more: "- schedulerName: hidden"
              config.yaml: |
                apiVersion: kubescheduler.config.k8s.io/v1
                kind: KubeSchedulerConfiguration
                clientConnection: {kubeconfig: "${kubeconfig}"}
                podMaxBackoffSeconds: 1
                extenders:
                - urlPrefix: http://127.0.0.1:${port.unused}
                  managedResources: [{name: a.test/gpu, ignoredByScheduler: true}]
                profiles:
                - schedulerName: main
                - schedulerName: second
                  pluginConfig: [{name: NodeResourcesFit, args: {ignoredResourceGroups: [b.test]}}]
                - schedulerName: careless
                  plugins: {filter: {disabled: [{name: NodeResourcesFit}]}}
    """,
    "installed.yaml": """
        apiVersion: v1
        kind: ConfigMapList
        items:
          - {metadata: {name: twice, resourceVersion: "7"}, data: {a: first, b: first}}
          - {metadata: {name: twice}, data: {b: second}}
    """,
    "default.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {team: a}}}",
    "dump.yaml": """
        apiVersion: v1
        kind: List
        items:
          - {apiVersion: v1, kind: Namespace, metadata: {name: demo, uid: a}, status: {phase: Terminating}}
          - apiVersion: v1
            kind: Pod
            metadata:
              name: p
              namespace: demo
              uid: b
              resourceVersion: "9"
              ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: c}]
            spec:
              schedulerName: default-scheduler
              priority: 0
              enableServiceLinks: no
              containers: [{name: main, image: x, args: [sh, -c, "echo ${HOME} ${zone}"]}]
              volumes: [{name: v, configMap: {name: owner, defaultMode: 0644}}]
            status: {phase: Failed}
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: owner, namespace: demo, uid: c}}
    """,
}

scenario = pytest.mark.scenario


@scenario("""
    steps:
      - create: {node: n1}
      - create: {pod: a, resources: {a.test/gpu: 1}}
      - create: {pod: b, resources: {a.test/gpu: 1, b.test/x: 1}, spec: {schedulerName: second}}
      - expect: {pods: {queue: a}, boundTo: n1, count: 2}
""")
def test_profiles_and_ignored_resources(result):
    """Every profile's pods get the target's template too."""
    assert result.outcome == "passed", result.text


@pytest.mark.parametrize("resource", ["cpu", "memory", "b.test/x"])
@scenario("""
    steps:
      - create: {node: n1, resources: {<resource>: 1}}
      - create: {pod: p, resources: {a.test/gpu: 1, <resource>: 2}, spec: {schedulerName: careless}}
      - expect: {pod: p, boundTo: n1}
""")
def test_other_resources_still_count(result, resource):
    assert result.outcome == "failed"
    assert f"filled past its allocatable {resource}" in result.text


@scenario(
    "steps: [create: [{node: n1}, {pod: p, spec: {schedulerName: hidden}}], expect: {pod: p, is: bound}]"
)
def test_other_names_are_still_foreign(result):
    assert result.outcome == "failed"
    assert "its schedulerName is hidden, and the target's is main or second or careless" in result.text


@scenario("""
    cases: {only: {zone: a}}
    steps:
      - create: [{node: n1}, {file: dump.yaml}]
      - expect: {kind: ConfigMap, name: owner, namespace: demo, as: owner}
      - expect: {pod: p, namespace: demo, boundTo: n1}
      - create: {file: dump.yaml}
      - expect:
          pod: p
          namespace: demo
          match:
            metadata: {ownerReferences: [{uid: "${owner.metadata.uid}"}]}
            spec:
              enableServiceLinks: false
              containers: [{args: ["echo $${HOME} a"]}]
              volumes: [{configMap: {defaultMode: 420}}]
""")
def test_dump(result):
    assert result.outcome == "passed", result.text


@pytest.mark.parametrize("turn", [1, 2])
@scenario("""
    steps:
      - expect: {kind: ConfigMap, name: twice, namespace: default, match: {data: {a: null, b: second}}}
      - expect: {kind: Namespace, name: default, match: {metadata: {labels: {team: null}}}}
      - create: {file: default.yaml}
      - expect: {kind: Namespace, name: default, match: {metadata: {labels: {team: a}}}}
""")
def test_existing_objects_are_updated_and_restored(result, turn):
    assert result.outcome == "passed", f"turn {turn}: {result.text}"
