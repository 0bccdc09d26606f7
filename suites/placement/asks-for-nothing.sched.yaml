apiVersion: sched.test/v1
kind: Scenario
id: placement-asks-for-nothing
title: A pod with no requests is bound to a node whose CPU and memory are all taken
reference: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
steps:
  - create: {node: n1, cpu: 1, memory: 1Gi}
  - create: {pod: occupant, cpu: 1, memory: 1Gi, nodeName: n1}
  - create: {pod: p}
  - expect: {pod: p, boundTo: n1}
