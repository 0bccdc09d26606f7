apiVersion: sched.test/v1
kind: Scenario
id: resize-pod-level-requests
title: A pod with requests of its own waits for them, and is bound when a neighbour has shrunk enough
level: should
requires: [resize, proxy]
k8s: ">=1.34"
reference: https://kubernetes.io/docs/tasks/configure-pod-container/assign-pod-level-resources/
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: neighbour, cpu: 4, nodeName: n1}
  - create: {pod: p, cpu: 1, spec: {resources: {requests: {cpu: 3}}}}
  - expect: {pod: p, is: unschedulable}
  - resize: {pod: neighbour, cpu: 2}
  - stays: {pod: p, is: unbound}
  - resize: {pod: neighbour, cpu: 1}
  - expect: {pod: p, is: running}
  # The status now shows only the container's smaller size.
  - create: {pod: next, cpu: 1}
  - expect: {pod: next, is: unschedulable}
