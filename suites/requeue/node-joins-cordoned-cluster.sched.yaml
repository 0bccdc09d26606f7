apiVersion: sched.test/v1
kind: Scenario
id: requeue-node-joins-cordoned-cluster
title: A pod that nine cordoned nodes refuse is bound to the tenth, which joins later
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/architecture/nodes/#manual-node-administration
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: {node: "cordoned-${i}", count: 9, unschedulable: true}
  - create: {pod: p}
  - expect: {pod: p, is: unschedulable}
  - stays: {pod: p, is: unbound}
  - create: {node: open}
  - expect: {pod: p, boundTo: open}
