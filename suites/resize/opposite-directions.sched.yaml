apiVersion: sched.test/v1
kind: Scenario
id: resize-opposite-directions
title: A pod that trades memory for CPU holds the larger amount of each meanwhile
requires: [resize]
k8s: ">=1.33"
reference: https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/
steps:
  - create: {node: n1, cpu: 4, memory: 4Gi}
  - create: {pod: trading, cpu: 1, memory: 3Gi, nodeName: n1}
  - resize: {pod: trading, cpu: 3, memory: 1Gi, until: allocated}
  - create: [{pod: wants-cpu, cpu: 2}, {pod: wants-memory, memory: 2Gi}]
  - expect: [{pod: wants-cpu, is: unschedulable}, {pod: wants-memory, is: unschedulable}]
  - create: {pod: fits, cpu: 1, memory: 1Gi}
  - expect: {pod: fits, boundTo: n1}
