apiVersion: sched.test/v1
kind: Scenario
id: gating-partial-removal
title: A pod waits for as long as any of its gates remains
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
cases:
  first-goes-first: {index: 0}
  last-goes-first: {index: 1}
steps:
  - create: {node: n1}
  - create: {pod: p, gates: [sched.test/a, other.test/b]}
  - stays: {pod: p, is: unbound}
  - patch: {pod: p, json: [{op: remove, path: "/spec/schedulingGates/${index}"}]}
  - stays: {pod: p, is: unbound}
  - patch: {pod: p, json: [{op: remove, path: /spec/schedulingGates/0}]}
  - expect: {pod: p, boundTo: n1}
