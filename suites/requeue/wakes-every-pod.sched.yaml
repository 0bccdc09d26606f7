apiVersion: sched.test/v1
kind: Scenario
id: requeue-wakes-every-pod
title: One change frees every pod that was waiting for it
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: {node: n1, taints: ["busy:NoSchedule"]}
  - create: {pod: "p-${i}", count: 12, labels: {app: a}}
  - expect: {pods: {app: a}, is: unschedulable}
  - patch: {node: n1, merge: {spec: {taints: null}}}
  - expect: {pods: {app: a}, boundTo: n1}
