apiVersion: sched.test/v1
kind: Scenario
id: gating-several-gates
title: A pod with several gates is bound when all go at once
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
steps:
  - create: {node: n1}
  - create: {pod: p, gates: [sched.test/a, sched.test/b, other.test/c]}
  - stays: {pod: p, is: unbound}
  - patch: {pod: p, merge: {spec: {schedulingGates: []}}}
  - expect: {pod: p, boundTo: n1}
