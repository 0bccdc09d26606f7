apiVersion: sched.test/v1
kind: Scenario
id: resize-shrinking-pod-keeps-its-room
title: A pod that shrinks holds its old size until the kubelet has applied the new one
requires: [resize, proxy]
k8s: ">=1.33"
reference: https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/
cases:
  requested: {until: requested}
  allocated: {until: allocated}
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: shrinking, cpu: 4, nodeName: n1}
  - resize: {pod: shrinking, cpu: 1, until: "${until}"}
  - create: {pod: p, cpu: 2}
  - expect: {pod: p, is: unschedulable}
  - resize: {pod: shrinking}
  - expect: {pod: p, boundTo: n1}
