apiVersion: sched.test/v1
kind: Scenario
id: resize-restart-mid-resize
title: A restarted scheduler counts a shrinking pod at the size that it still runs with
requires: [resize]
k8s: ">=1.33"
reference: https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: shrinking, cpu: 4, nodeName: n1}
  - resize: {pod: shrinking, cpu: 1, until: allocated}
  - restart: scheduler
  - create: {pod: p, cpu: 2}
  - expect: {pod: p, is: unschedulable}
  - resize: {pod: shrinking}
  - expect: {pod: p, boundTo: n1}
