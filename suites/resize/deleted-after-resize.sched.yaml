apiVersion: sched.test/v1
kind: Scenario
id: resize-deleted-after-resize
title: A pod that was resized leaves exactly the whole node free when it goes
requires: [resize]
k8s: ">=1.33"
reference: https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/
cases:
  grown: {cpu: 3, until: done}
  half-shrunk: {cpu: 1, until: allocated}
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: resized, cpu: 2}
  - expect: {pod: resized, is: running}
  - resize: {pod: resized, cpu: "${cpu}", until: "${until}"}
  - delete: {pod: resized}
  - expect: {pod: resized, is: gone}
  - create: {pod: "p${i}", count: 5, cpu: 1}
  - expect: {pods: {}, is: bound, count: 4}
