"""Each step does what it says, and a mistake in one is an error, not the component's failure."""

from pathlib import Path

import pytest

ARGUMENTS = [f"--schedtest-target={Path(__file__).with_name('toy.yaml')}"]
FILES = {
    "maps.yaml": """
        {apiVersion: v1, kind: ConfigMap, metadata: {name: first}, data: {home: "${namespace}"}}
        ---
        {apiVersion: v1, kind: ConfigMap, metadata: {name: second}}
    """
}

scenario = pytest.mark.scenario


@scenario("""
    steps:
      - create:
          apiVersion: v1
          kind: Pod
          metadata: {name: done}
          spec: {nodeName: n1, containers: [{name: main, image: x}]}
          status: {phase: Succeeded}
      - create: {file: maps.yaml}
      - expect:
          - {pod: done, match: {status: {phase: Succeeded}, spec: {schedulerName: toy}}}
          - {kind: ConfigMap, name: first, match: {data: {home: "${namespace}"}}}
          - {kind: ConfigMap, name: second}
""")
def test_manifests(result):
    """A manifest is created with its status, and a file's documents with their variables."""
    assert result.outcome == "passed", result.text


@scenario("""
    steps:
      - create: {node: n1, cpu: 3, memory: 1Gi, pods: 7, resources: {a.test/gpu: 2}, labels: {zone: a},
                 taints: ["k=v:NoExecute"], unschedulable: true, merge: {spec: {providerID: x}}}
      - create: {apiVersion: v1, kind: ConfigMap, metadata: {name: boss}, as: boss}
      - create: {pod: p, cpu: 1, resources: {a.test/gpu: 1}, gates: [g], priority: -7, owner: ConfigMap/boss,
                 annotations: {a: b}, spec: {hostname: h}, merge: {metadata: {labels: {m: n}}}}
      - expect:
          - node: n1
            match:
              metadata: {labels: {zone: a}}
              spec: {unschedulable: true, providerID: x, taints: [{key: k, value: v, effect: NoExecute}]}
              status:
                allocatable: {cpu: 3000m, memory: 1024Mi, pods: 7, a.test/gpu: 2}
                conditions: [{type: Ready, status: "True"}]
          - pod: p
            match:
              metadata:
                labels: {m: n}
                annotations: {a: b}
                ownerReferences: [{kind: ConfigMap, uid: "${boss.metadata.uid}", controller: true}]
              spec:
                priority: -7
                hostname: h
                schedulingGates: [{name: g}]
                containers: [{resources: {requests: {cpu: 1}, limits: {a.test/gpu: 1}}}]
""")
def test_shorthands(result):
    """Every key of the node and pod shorthands reaches the object."""
    assert result.outcome == "passed", result.text


@scenario("""
    steps:
      - create: {node: "n${i}", count: 2, cpu: 1}
      - create: {namespace: other, labels: {team: b}}
      - create: {pod: "p${i}", count: 3, cpu: 1, namespace: other, labels: {app: x}}
      - expect: {pods: {app: x}, namespace: other, is: bound, count: 2}
      - expect: {pods: {app: x}, namespace: other, is: unschedulable, as: loser}
        within: 1ms
""")
def test_every_selected_object_must_comply(result):
    """Without a count, one pod that complies is not enough."""
    assert result.outcome == "failed"
    assert "step 5" in result.text
    assert "is bound to n0" in result.text


@scenario("""
    steps:
      - create: {node: "n${i}", count: 2, cpu: 1}
      - create: {namespace: other, labels: {team: b}}
      - create: {pod: "p${i}", count: 3, cpu: 1, namespace: other}
      - expect: {pods: {}, namespace: other, is: unschedulable, count: 1, as: loser}
      - expect: [{pods: {}, count: 0}, {namespace: other, match: {metadata: {labels: {team: b}}}}]
      - create: {node: n2, annotations: {for: "${loser.metadata.name}", at: "${now+1h}"}}
      - expect:
          - {pod: "${loser.metadata.name}", namespace: other, boundTo: n2}
          - node: n2
            match: {metadata: {annotations: {at: {$regex: '^\\d{4}-.*Z$', $not: "${now}"}}}}
            mayNotExist: true
""")
def test_counts_aliases_and_variables(result):
    """`count` numbers objects, an alias is a namespace of its own, and `as` and `${now}` give values."""
    assert result.outcome == "passed", result.text


@scenario("""
    steps:
      - create: [{node: n1}, {pod: "p${i}", count: 2, gates: [a, b], labels: {app: x}}]
      - patch: {pods: {app: x}, json: [{op: remove, path: /spec/schedulingGates/0}]}
      - patch: {node: n1, merge: {metadata: {labels: {a: b}}, status: {allocatable: {cpu: 5}}}}
      - patch: {pod: p0, subresource: status, merge: {status: {message: hello}}, as: patched}
      - expect:
          - {pods: {app: x}, match: {spec: {schedulingGates: {$exact: [{name: b}]}}}, count: 2}
          - {node: n1, match: {metadata: {labels: {a: b}}, status: {allocatable: {cpu: 5}}}}
          - {pod: p0, match: {status: {message: "${patched.status.message}"}}}
      - delete: {pods: {app: x}}
      - stays: {pods: {app: x}, count: 0}
""")
def test_patch_and_delete(result):
    """Both kinds of patch reach every selected object, and its status."""
    assert result.outcome == "passed", result.text


@scenario("""
    steps:
      - create: [{node: n1}, {node: dark, annotations: {sched.test/agent: "off"}}]
      - create:
          - {pod: served, nodeName: n1}
          - {pod: spared, nodeName: n1, annotations: {sched.test/agent: "off"}}
          - {pod: unlit, nodeName: dark}
      - stays:
          - {pod: served, is: running, match: {status: {conditions: [{type: Ready, status: "True"}]}}}
          - {pods: {}, match: {status: {phase: Pending}}, count: 2}
      - delete: {pods: {}, grace: 1m}
      - stays:
          - {pod: served, is: gone}
          - {pods: {}, is: terminating, match: {metadata: {deletionGracePeriodSeconds: 60}}, count: 2}
      - patch: {node: dark, merge: {metadata: {annotations: {sched.test/agent: null}}}}
      - delete: {pod: spared, grace: 0}
      - stays: {pods: {}, count: 0}
""")
def test_node_agent(result):
    """It starts and removes pods before a `stays` begins, unless it is off for the pod or its node."""
    assert result.outcome == "passed", result.text


@scenario("""
    steps:
      - create: {node: n1}
      - stop: scheduler
      - create: {pod: p}
      - stays: {pod: p, is: unbound}
      - start: toy
      - expect: {pod: p, is: bound}
      - create: {pod: first, labels: {toy: sign}}
      - expect: {pod: first, is: bound, as: first}
      - restart: scheduler
      - create: {pod: second, labels: {toy: sign}}
      - expect:
          pod: second
          is: bound
          match: {metadata: {annotations: {pid: {$not: "${first.metadata.annotations.pid}"}}}}
      - stop: toy
      - start: {component: toy, replica: spare}
      - create: {pod: third}
      - expect: {requests: {verb: bind, by: spare}, pod: third}
""")
def test_lifecycle(result):
    """A stopped component does nothing, a restarted one is a new process, and a replica has its own name."""
    assert result.outcome == "passed", result.text


@scenario("""
    steps:
      - create: {node: n1}
      - stop: scheduler
      - create: {pod: victim, nodeName: n1, labels: {toy: evict}}
      - run: descheduler
      - stays: [{pod: victim, is: evicted}, {pod: victim, is: removed}]
      - expect: {requests: {verb: evict, by: sweep}, count: 1}
""")
def test_run(result):
    """A one-shot component's whole pass shows by the next step."""
    assert result.outcome == "passed", result.text


@scenario("steps: [run: broken]")
def test_run_that_crashes(result):
    """A pass that exits with an error is a crash."""
    assert result.outcome == "failed"
    assert "broken crashed" in result.text


@pytest.mark.parametrize(
    ("passes", "outcome", "text"),
    [
        ("{component: broken, fails: true}", "passed", ""),
        ("{component: broken, params: {status: 0}}", "passed", ""),
        ("{component: broken, params: {status: 0}, fails: true}", "failed", "exit with an error status"),
        ("[{component: broken, params: {status: 0}}, broken]", "failed", "broken crashed"),
        ("{component: broken, params: {colour: red}}", "skipped", "has no param colour"),
    ],
)
@scenario("steps: [run: <passes>, expect: {pods: {}, count: 0}]")
def test_run_with_options(result, passes, outcome, text):
    """`params` hold for one pass, and `fails` asks for an error status."""
    assert result.outcome == outcome, (passes, result.text)
    assert text in result.text


@scenario("steps: [create: {node: n1}, do: {place: {name: q}}, stays: {pod: q, boundTo: n1}]")
def test_do(result):
    """The target's steps run with their arguments."""
    assert result.outcome == "passed", result.text


@scenario("""
    steps:
      - create: {pod: p, hold: true, labels: {toy: ignore}, annotations: {sched.test/waiting: t1}}
      - expect: {pod: p, is: held, match: {metadata: {annotations: {sched.test/hold: "true"}}}}
      - permit: {pod: p, do: reject}
      - stays:
          - {kind: ConfigMap, name: permit-t1, match: {data: {answer: reject}}}
          - {pods: {}, is: held, count: 0}
""")
def test_annotation_driver(result):
    """A pod is held from when it has a token until that token has its answer."""
    assert result.outcome == "passed", result.text


@scenario("""
    steps:
      - create: {node: n1}
      - fault: {request: bind, pod: p, do: hold, as: slow}
      - fault: {request: bind, pod: p, do: fail, status: 503, times: 2}
      - create: {pod: p}
      - release: {fault: slow, do: fail, status: 409}
      - expect:
          - {pod: p, is: bound}
          - {requests: {verb: bind, status: 409}, count: 1}
          - {requests: {verb: bind, status: 503}, count: 2}
          - {requests: bind, count: 4}
""")
def test_faults(result):
    """`release` waits for its fault to fire, and held and faulted requests count."""
    assert result.outcome == "passed", result.text


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ("do: fly", "does not define 'fly'"),
        ("stop: nobody", "no component with the name or role 'nobody'"),
        ("run: toy", "not a one-shot component"),
        ("fault: {watch: secrets, do: cut}", "does not watch secrets"),
    ],
)
@scenario("steps: [<steps>]")
def test_unsupported(result, steps, reason):
    """A step that the target can't serve skips the scenario, and says why."""
    assert result.outcome == "skipped", (steps, result.text)
    assert reason in result.text


@pytest.mark.parametrize(
    ("steps", "problem"),
    [
        ("fault: {request: evict, do: fail}", "this fault never fired"),
        ("create: {node: n1}, create: {node: n1}", "already exists"),
        ("delete: {node: absent}", "found no node absent"),
        ("expect: {kind: ConfigMop, name: x, is: gone}", "did you mean 'ConfigMap'"),
        ("stays: {requests: {resource: pod}, count: 0}", "did you mean 'pods'"),
        ("stays: {requests: {resource: pods/bindings}, count: 0}", "did you mean 'binding'"),
        ("stays: {requests: {subresource: evict}, count: 0}", "did you mean 'eviction'"),
        ("create: {namespace: other}, stays: {pods: {}, namespace: othre, count: 0}", "did you mean 'other'"),
        ("do: circle", "calls itself without end"),
    ],
)
@scenario("steps: [<steps>]")
def test_mistake(result, steps, problem):
    """A scenario that could prove nothing is an error, never a pass."""
    assert result.outcome == "error", (steps, result.text)
    assert problem in result.text
    assert "Traceback" not in result.text


@scenario("steps: [fault: {request: evict, do: fail, optional: true}, expect: {pods: {}, count: 0}]")
def test_optional_fault(result):
    """It need not fire."""
    assert result.outcome == "passed", result.text
