apiVersion: sched.test/v1
kind: Scenario
id: resize-waiting-pod-shrinks
title: A waiting pod is bound when it asks for less, and is then counted at that size
requires: [resize, proxy]
k8s: ">=1.33"
reference: https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/
steps:
  - create: {node: n1, memory: 2Gi}
  - create: {pod: p, memory: 3Gi}
  - expect: {pod: p, is: unschedulable}
  - resize: {pod: p, memory: 1Gi}
  - expect: {pod: p, boundTo: n1}
  - create: {pod: next, memory: 1Gi}
  - expect: {pod: next, boundTo: n1}
