apiVersion: sched.test/v1
kind: Scenario
id: requeue-blocker-terminating
title: A pod waits while its blocker is terminating, and is bound when that is gone
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: blocker, cpu: 1, nodeName: n1, annotations: {sched.test/agent: "off"}}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, is: unschedulable}
  - delete: {pod: blocker, grace: 600}
  - stays: {pod: p, is: unbound}
  - delete: {pod: blocker, grace: 0}
  - expect: {pod: p, boundTo: n1}
