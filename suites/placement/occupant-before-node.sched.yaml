apiVersion: sched.test/v1
kind: Scenario
id: placement-occupant-before-node
title: A pod that named a node before it joined holds its share when it does
reference: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
steps:
  - create: {pod: occupant, cpu: 2, nodeName: n1}
  - create: {node: n1, cpu: 3}
  - create: {pod: over, cpu: 2}
  - expect: {pod: over, is: unschedulable}
  - create: {pod: fits, cpu: 1}
  - expect: {pod: fits, boundTo: n1}
