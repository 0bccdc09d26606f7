apiVersion: sched.test/v1
kind: Scenario
id: requeue-node-replaced
title: A pod is bound when its too small node returns larger under the same name
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: {node: n1, cpu: 1}
  - create: {node: small, cpu: 1}
  - create: {pod: p, cpu: 2}
  - expect: {pod: p, is: unschedulable}
  - delete: {node: n1}
  - create: {node: n1, cpu: 2}
  - expect: {pod: p, boundTo: n1}
