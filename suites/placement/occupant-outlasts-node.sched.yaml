apiVersion: sched.test/v1
kind: Scenario
id: placement-occupant-outlasts-node
title: A pod holds its share on a node that is deleted and joins again
reference: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
steps:
  - create: {node: n1, cpu: 3}
  - create: {pod: occupant, cpu: 2, nodeName: n1}
  - delete: {node: n1}
  - create: {node: n1, cpu: 3}
  - create: {pod: over, cpu: 2}
  - expect: {pod: over, is: unschedulable}
  # A scheduler may keep the free room for the pod that has waited longer.
  - delete: {pod: over}
  - create: {pod: fits, cpu: 1}
  - expect: {pod: fits, boundTo: n1}
