apiVersion: sched.test/v1
kind: Scenario
id: requeue-toleration-added
title: Of two pods that a taint keeps out, the one that gains a toleration is bound
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: {node: n1, taints: ["busy:NoSchedule"]}
  - create: [{pod: p}, {pod: other}]
  - expect: [{pod: p, is: unschedulable}, {pod: other, is: unschedulable}]
  - patch: {pod: p, json: [{op: add, path: /spec/tolerations/-, value: {key: busy, operator: Exists}}]}
  - expect: [{pod: p, boundTo: n1}, {pod: other, is: unbound}]
