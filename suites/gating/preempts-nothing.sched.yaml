apiVersion: sched.test/v1
kind: Scenario
id: gating-preempts-nothing
title: A gated pod of high priority preempts only once its gate is removed
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: victim, cpu: 1}
  - expect: {pod: victim, boundTo: n1}
  - create: {pod: p, cpu: 1, priority: 1000, gates: [sched.test/a]}
  - stays:
      - {pod: victim, match: {metadata: {deletionTimestamp: null}}}
      - {pod: p, is: unbound, match: {status: {nominatedNodeName: null}}}
  - patch: {pod: p, merge: {spec: {schedulingGates: null}}}
  - expect: [{pod: victim, is: gone}, {pod: p, boundTo: n1}]
