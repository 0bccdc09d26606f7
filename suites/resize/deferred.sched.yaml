apiVersion: sched.test/v1
kind: Scenario
id: resize-deferred
title: The room that a deferred resize waits for goes to no new pod, until the resize is taken back
requires: [resize, proxy]
k8s: ">=1.33"
reference: https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/#pod-resize-status
steps:
  - create: {node: n1, cpu: 4}
  - create: [{pod: growing, cpu: 1, nodeName: n1}, {pod: neighbour, cpu: 2, nodeName: n1}]
  - resize: {pod: growing, cpu: 3}
  - expect: {pod: growing, match: {status: {conditions: [{type: PodResizePending, reason: Deferred}]}}}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, is: unschedulable}
  - resize: {pod: growing, cpu: 1}
  - expect: {pod: p, boundTo: n1}
