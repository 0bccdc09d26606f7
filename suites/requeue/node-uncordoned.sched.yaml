apiVersion: sched.test/v1
kind: Scenario
id: requeue-node-uncordoned
title: A pod is bound when its node is uncordoned
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/architecture/nodes/#manual-node-administration
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: {node: n1, unschedulable: true}
  - create: {pod: p}
  - expect: {pod: p, is: unschedulable}
  - patch: {node: n1, merge: {spec: {unschedulable: false}}}
  - expect: {pod: p, boundTo: n1}
