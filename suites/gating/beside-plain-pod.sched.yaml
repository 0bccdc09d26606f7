apiVersion: sched.test/v1
kind: Scenario
id: gating-beside-plain-pod
title: Of a gated pod and a plain one, only the plain one is bound
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
steps:
  - create: {node: n1}
  - create: [{pod: gated, gates: [sched.test/a]}, {pod: plain}]
  - expect: [{pod: plain, boundTo: n1}, {pod: gated, is: unbound}]
  - patch: {pod: gated, merge: {spec: {schedulingGates: null}}}
  - expect: {pod: gated, boundTo: n1}
