apiVersion: sched.test/v1
kind: Scenario
id: requeue-blocker-deleted
title: A pod is bound when the pod that had what it needs is deleted
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  cpu: {node: {cpu: 1}, needs: {cpu: 1}}
  memory: {node: {memory: 1Gi}, needs: {memory: 1Gi}}
  extended: {node: {sched.test/fpga: 1}, needs: {sched.test/fpga: 1}}
  pod-count: {node: {pods: 1}, needs: {}}
steps:
  - create: {node: n1, resources: "${node}"}
  - create: {pod: blocker, resources: "${needs}"}
  - expect: {pod: blocker, boundTo: n1}
  - create: {pod: p, resources: "${needs}"}
  - expect: {pod: p, is: unschedulable}
  - delete: {pod: blocker}
  - expect: {pod: p, boundTo: n1}
