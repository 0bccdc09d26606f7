apiVersion: sched.test/v1
kind: Scenario
id: resize-shrunk-in-gap
title: A waiting pod is bound when a neighbour shrank while the watch was lost
requires: [resize]
k8s: ">=1.33"
reference:
  - https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/
  - https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: neighbour, cpu: 4, nodeName: n1}
  - create: {pod: p, cpu: 2}
  - expect: {pod: p, is: unschedulable}
  - fault: {watch: pods, do: pause, as: gap}
  - resize: {pod: neighbour, cpu: 1}
  - fault: {watch: pods, do: expire}
  - release: gap
  - expect: {pod: p, boundTo: n1}
