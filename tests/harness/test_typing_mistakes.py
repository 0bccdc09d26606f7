"""A typing mistake that only a cluster can show is an error. It is never a pass, and never a failure."""

from pathlib import Path

import pytest

from pytest_schedtest.kube.schema import client_schema

ARGUMENTS = [f"--schedtest-target={Path(__file__).with_name('toy.yaml')}"]
FILES = {
    "widgets.yaml": """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: widgets.example.test}
        spec:
          group: example.test
          scope: Namespaced
          names: {plural: widgets, kind: Widget}
          versions:
            - name: v1
              served: true
              storage: true
              schema:
                openAPIV3Schema:
                  type: object
                  properties:
                    spec: {type: object, properties: {colour: {type: string}}}
                    extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
        ---
        {apiVersion: example.test/v1, kind: Widget, metadata: {name: w}, spec: {colour: red}}
    """
}

scenario = pytest.mark.scenario

STEPS = """
    steps:
      - create: [{node: n1, labels: {zone: a}}, {node: n2, unschedulable: true}, {namespace: other}]
      - create: [{pod: p, labels: {app: web}}, {pod: gated, gates: [sched.test/a]}]
      - expect: {pod: p, is: bound}
"""

MISTAKES = {
    "expect: {pod: p, boundTo: nl, count: 0}": "node nl never existed in this scenario; did you mean 'n",
    "expect: {pod: p, boundTo: [n1, nl]}": "node nl never existed",
    "expect: {pod: p, boundTo: nl}": "node nl never existed",
    "stays: {pod: p, match: {spec: {nodeName: {$not: nl}}}}": "node nl never existed",
    "expect: {node: nl, is: gone}": "node nl never existed",
    "expect: {kind: ConfigMap, name: absent, is: removed}": "ConfigMap absent never existed",
    "expect: {pods: {app: wbe}, is: removed}": "did you mean '{app: web}'?",
    "expect: {pods: {app: wbe}, is: bound, within: 50ms}": "did you mean '{app: web}'?",
    "stays: {pods: {ap: web}, is: unbound}": "did you mean '{app: web}'?",
    "expect: {pods: {ap: web}, count: {max: 0}}": "did you mean '{app: web}'?",
    "expect: {pods: {}, namespace: other, is: removed, count: 0}": "pods in other never existed",
    "expect: {requests: evict, pods: {app: wbe}, count: 0}": "did you mean '{app: web}'?",
    "expect: {requests: {verb: bind, name: pp}, count: 0}": "the Pod 'pp', which never existed",
    "expect: {requests: {verb: delete, name: pp}, count: 0}": "the object 'pp', which never existed",
    "expect: {requests: {verb: bind, name: p, namespace: other}, count: 0}": "check 'namespace'",
    "expect: {requests: {path: /verison}, count: 0}": "did you mean '/version",
    "expect: {node: n1, match: {metadata: {labels: {zoen: null}}}}": "did you mean 'zone'?",
    "expect: {pod: p, match: {metadata: {labels: {app: {$not: wbe}}}}}": "did you mean 'web'?",
    "expect: {pod: gated, match: {spec: {schedulingGates: {$not: [{name: a}]}}}}": "name set to 'a'",
    "expect: {pod: p, match: {status: {phase: {$not: Runing}}}}": "did you mean 'Running'?",
    "expect: {pod: p, match: {spec: {zzz: null}}}": "a Pod has no field spec.zzz",
    "expect: {requests: {by: schedular}, count: 0}": "did you mean 'scheduler'?",
    "fault: {request: bind, by: kube-scheduler, do: fail}": "did you mean 'scheduler'?",
    "fault: {request: {verb: bind, name: pp}, do: fail, optional: true}": "the Pod 'pp'",
    "restart: shceduler": "did you mean 'scheduler'?",
    "do: relieve-bussy-nodes": "did you mean 'relieve-busy-nodes'?",
    "patch: {node: n1, merge: {metadata: {labels: {zoen: null}}}}": "did you mean 'zone'?",
    "patch: {node: n1, merge: {spec: {zzz: null}}}": "step 4, patch of node n1: a Node has no field spec.zzz",
    "patch: {pod: p, merge: {spec: {zzz: 1}}}": "step 4, patch of pod p: a Pod has no field spec.zzz",
    "patch: {pod: p, json: {op: add, path: /spec/containers/0/imge, value: x}}": "did you mean 'image'?",
    "patch: {pod: p, merge: {spec: {activeDeadlineSeconds: soon}}}": "activeDeadlineSeconds",
}


@pytest.mark.parametrize("step", MISTAKES)
@scenario(STEPS + "      - <step>")
def test_mistake(result, step):
    """The error names the line and the mistake, in a line of readable length."""
    assert result.outcome == "error", result.text
    first = result.text.partition("\n")[0]
    assert ".sched.yaml:8: " in first
    assert MISTAKES[step] in first
    assert len(first) < 300


@pytest.mark.parametrize(
    ("header", "problem"),
    [
        ("always: {pods: {app: wbe}, is: unbound}", "did you mean '{app: web}'?"),
        ("always: {requests: {by: schedular}, count: 0}", "did you mean 'scheduler'?"),
        ("params: {leaderElct: true}", "did you mean 'leaderElect'?"),
    ],
)
@scenario("    <header>" + STEPS)
def test_mistake_in_the_header(result, header, problem):
    assert result.outcome == "error", (header, result.text)
    assert problem in result.text


@scenario(
    STEPS
    + """
      - stays:
          - {pod: p, boundTo: n2, count: 0}
          - {pod: p, boundTo: later, count: 0}
          - {pod: p, match: {spec: {nodeName: {$not: n2}, schedulerName: {$not: default-scheduler}}}}
          - {pod: p, match: {spec: {schedulingGates: []}, status: {conditions: {$not: [{type: Doomed}]}}}}
          - {pod: p, match: {metadata: {labels: {spare: null}}}, mayNotExist: true}
          - {pod: placeholder, count: 0, mayNotExist: true}
          - {kind: Secret, labels: {}, count: 0}
          - {requests: {resource: services, name: kubernetes, namespace: default}, count: 0}
          - {requests: {resource: leases, name: other}, count: 0, mayNotExist: true}
          - {requests: {verb: delete, path: /version}, count: 0}
      - create: [{node: later, unschedulable: true}, {pod: stray, nodeName: absent}]
      - expect: {pod: stray, boundTo: absent}
      - delete: {pod: p}
      - expect: {pods: {app: web}, is: gone}
    """
)
def test_what_is_meant_passes(result):
    """Whatever exists at any time counts, and a scenario can say that something need not exist."""
    assert result.outcome == "passed", result.text


@pytest.mark.parametrize(
    "condition",
    [
        "{pod: gated, match: {spec: {schedulingGates: []}}}",
        "{pod: gated, match: {spec: {nodeName: {$not: ''}}}}",
        "{pod: p, boundTo: [n2, absent]}",
    ],
)
@scenario(STEPS + "      - {expect: <condition>, within: 50ms}")
def test_false_condition_fails(result, condition):
    assert result.outcome == "failed", (condition, result.text)


@pytest.mark.parametrize("step", ["do: something-else", "stays: {requests: {by: deployed}, count: 0}"])
@scenario(STEPS + "      - <step>")
def test_what_another_target_may_have_is_unsupported(result, step):
    assert result.outcome == "skipped", (step, result.text)


@pytest.mark.skipif(
    not client_schema("Pod").field("status").field("allocatedResources"), reason="an old client"
)
@scenario(STEPS + "      - expect: {pod: p, match: {status: {allocatedResources: null}}}")
def test_field_of_a_newer_release_is_unsupported(result):
    """The official client knows this field, and the cluster's release does not have it yet."""
    assert result.outcome == "skipped", result.text
    assert "no field status.allocatedResources in this release" in result.text


@scenario("""
    steps:
      - create: {file: widgets.yaml}
      - expect: {kind: Widget, name: w, match: {spec: {colour: red}, extra: {any: null}, metadata: {name: w}}}
      - expect: {kind: Widget, name: w, match: {spec: {color: null}}}
""")
def test_field_of_a_custom_resource(result):
    assert result.outcome == "error", result.text
    assert ":7: match: a Widget has no field spec.color; did you mean 'colour'?" in result.text


@pytest.mark.parametrize(
    ("step", "outcome"),
    [("create: {pod: p}", "error"), ("run: sweep", "error"), ("do: {place: {name: p}}", "passed")],
)
@scenario("steps: [{create: {node: n1}}, {<step>}]")
def test_no_check(result, step, outcome):
    """A check in the target's own steps counts."""
    assert result.outcome == outcome, (step, result.text)
    assert (":1: this scenario checks nothing" in result.text) == (outcome == "error")
