apiVersion: sched.test/v1
kind: Scenario
id: gating-removed-while-unschedulable
title: A pod that fits nowhere when its gate goes is refused, and bound when room appears
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: p, cpu: 2, gates: [sched.test/a]}
  - stays: {pod: p, is: unbound}
  - patch: {pod: p, merge: {spec: {schedulingGates: null}}}
  - expect: {pod: p, is: unschedulable}
  - create: {node: n2, cpu: 2}
  - expect: {pod: p, boundTo: n2}
