apiVersion: sched.test/v1
kind: Scenario
id: requeue-pod-limit-raised
title: A pod is bound when its node may hold one pod more
requires: [proxy]
reference:
  - https://pkg.go.dev/k8s.io/api/core/v1#NodeStatus
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: {node: n1, pods: 1}
  - create: {pod: other, nodeName: n1}
  - create: {pod: p}
  - expect: {pod: p, is: unschedulable}
  - patch: {node: n1, merge: {status: {capacity: {pods: 2}, allocatable: {pods: 2}}}}
  - expect: {pod: p, boundTo: n1}
