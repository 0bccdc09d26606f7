apiVersion: sched.test/v1
kind: Scenario
id: gating-deleted-while-gated
title: A pod deleted while gated is forgotten, and its name can be used again
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: p, cpu: 1, gates: [sched.test/a]}
  - stays: {pod: p, is: unbound}
  - delete: {pod: p}
  - stays: {requests: bind, pod: p, count: 0}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, boundTo: n1}
