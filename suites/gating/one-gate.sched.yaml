apiVersion: sched.test/v1
kind: Scenario
id: gating-one-gate
title: A gated pod is left alone until its gate is removed
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
steps:
  - create: {node: n1}
  - create: {pod: p, gates: [sched.test/a]}
  - stays: {pod: p, is: unbound}
  - patch: {pod: p, merge: {spec: {schedulingGates: null}}}
  - expect: {pod: p, boundTo: n1}
