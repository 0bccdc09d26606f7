apiVersion: sched.test/v1
kind: Scenario
id: resize-waiting-pod-grows
title: A pod that grew while it waited is not placed at its old size
requires: [resize]
k8s: ">=1.33"
reference: https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/
cases:
  refused:
    cordoned: true
    gates: []
    opening: [patch: {node: n1, merge: {spec: {unschedulable: false}}}]
  gated:
    cordoned: false
    gates: [sched.test/a]
    opening: [patch: {pod: p, merge: {spec: {schedulingGates: null}}}]
steps:
  - create: {node: n1, cpu: 2, unschedulable: "${cordoned}"}
  - create: {pod: p, cpu: 1, gates: "${gates}"}
  - stays: {pod: p, is: unbound}
  - resize: {pod: p, cpu: 3}
  - stays: {pod: p, is: unbound}
  - ${opening}
  - stays: {pod: p, is: unbound}
  - create: {node: n2, cpu: 3}
  - expect: {pod: p, boundTo: n2}
