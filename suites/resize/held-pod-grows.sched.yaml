apiVersion: sched.test/v1
kind: Scenario
id: resize-held-pod-grows
title: A pod that grew while it was held at Permit counts at its new size once it is bound
requires: [resize, permit]
k8s: ">=1.33"
reference: https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: p, cpu: 1, hold: true}
  - expect: {pod: p, is: held}
  - resize: {pod: p, cpu: 3}
  - permit: {pod: p, do: allow}
  - expect: {pod: p, is: running}
  - stays: {pod: p}  # The scheduler has seen the bound pod.
  - create: {pod: next, cpu: 2}
  - expect: {pod: next, is: unschedulable}
