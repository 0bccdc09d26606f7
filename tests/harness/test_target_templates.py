"""A target's `queueTemplate` reaches only the pods of scenarios about queues, and `claimTemplate` claims."""

import json

TARGET = {
    "apiVersion": "sched.test/v1",
    "kind": "Target",
    "extends": "kube-scheduler",
    "features": ["devices", "quota"],
    "claimTemplate": {"metadata": {"labels": {"site": "test"}}},
    "podTemplate": {"metadata": {"labels": {"site": "test"}}},
    "queueTemplate": {"metadata": {"labels": {"queue": "${queue}"}}},
}
SCENARIOS = """
    apiVersion: sched.test/v1
    kind: Scenario
    id: with-queues
    requires: [quota]
    steps:
      - create: [{namespace: b}, {pod: p}, {pod: q, namespace: b}]
      - create: {pod: foreign, spec: {schedulerName: nobody}}
      - expect:
          - {pod: p, match: {metadata: {labels: {site: test, queue: "${namespace}"}}}}
          - {pod: q, namespace: b, match: {metadata: {labels: {site: test, queue: "${namespaces.b}"}}}}
          - {pod: foreign, match: {metadata: {labels: null}}}
    ---
    apiVersion: sched.test/v1
    kind: Scenario
    id: without
    steps:
      - create: [{pod: p, claims: 1}, {claim: c}]
      - expect:
          - {pod: p, match: {metadata: {labels: {$exact: {site: test}}}}}
          - {kind: ResourceClaim, labels: {site: test}, count: 2}
"""


def test_each_pod_names_its_namespaces_queue(judge):
    files = {"t.yaml": json.dumps(TARGET), "s.sched.yaml": SCENARIOS}
    report = judge("--schedtest-target=t.yaml", "s.sched.yaml", files=files)
    assert [result.outcome for result in report.results.values()] == ["passed", "passed"], report.output
