apiVersion: sched.test/v1
kind: Scenario
id: requeue-blocker-elsewhere-deleted
title: A pod is bound when its blocker in another namespace is deleted
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: [{node: n1, cpu: 1}, {namespace: other}]
  - create: {pod: blocker, namespace: other, cpu: 1, nodeName: n1}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, is: unschedulable}
  - delete: {pod: blocker, namespace: other}
  - expect: {pod: p, boundTo: n1}
