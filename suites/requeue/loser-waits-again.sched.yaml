apiVersion: sched.test/v1
kind: Scenario
id: requeue-loser-waits-again
title: Of two pods woken for one place, the loser is bound when the next place appears
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: blocker, cpu: 1, nodeName: n1}
  - create: {pod: "p-${i}", count: 2, cpu: 1, labels: {app: a}}
  - expect: {pods: {app: a}, is: unschedulable}
  - delete: {pod: blocker}
  - expect: {pods: {app: a}, is: bound, count: 1, as: winner}
  - delete: {pod: "${winner.metadata.name}"}
  - expect: {pods: {app: a}, boundTo: n1}
