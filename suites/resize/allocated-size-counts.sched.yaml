apiVersion: sched.test/v1
kind: Scenario
id: resize-allocated-size-counts
title: A pod holds what the kubelet has allocated, though it neither asks for that nor runs with it
requires: [resize, proxy]
k8s: ">=1.33"
reference: https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: undecided, cpu: 1, nodeName: n1}
  - resize: [{pod: undecided, cpu: 3, until: allocated}, {pod: undecided, cpu: 1, until: requested}]
  - create: {pod: p, cpu: 2}
  - expect: {pod: p, is: unschedulable}
  - resize: {pod: undecided}
  - expect: {pod: p, boundTo: n1}
