apiVersion: sched.test/v1
kind: Scenario
id: resize-deferred-goes-first
title: When a neighbour leaves, a deferred resize gets the room before a waiting pod does
requires: [resize]
k8s: ">=1.33"
reference: https://kubernetes.io/docs/tasks/configure-pod-container/resize-container-resources/#pod-resize-status
steps:
  - create: {node: n1, cpu: 4}
  - create: [{pod: growing, cpu: 1, nodeName: n1}, {pod: neighbour, cpu: 3, nodeName: n1}]
  - resize: {pod: growing, cpu: 3}
  - create: {pod: p, cpu: 2}
  - expect: {pod: p, is: unschedulable}
  - delete: {pod: neighbour}
  - expect: {pod: growing, match: {status: {containerStatuses: [resources: {requests: {cpu: 3}}]}}}
  - stays: {pod: p, is: unbound}
