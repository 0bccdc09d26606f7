apiVersion: sched.test/v1
kind: Scenario
id: gating-reserves-nothing
title: A gated pod takes no room from a pod that comes later
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: gated, cpu: 1, gates: [sched.test/a]}
  - stays: {pod: gated, is: unbound}
  - create: {pod: later, cpu: 1}
  - expect: {pod: later, boundTo: n1}
  - patch: {pod: gated, merge: {spec: {schedulingGates: null}}}
  - expect: {pod: gated, is: unschedulable}
