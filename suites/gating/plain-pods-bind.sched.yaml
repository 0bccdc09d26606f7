apiVersion: sched.test/v1
kind: Scenario
id: gating-plain-pods-bind
title: Pods without gates are bound
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/#scheduling
steps:
  - create: {node: n1}
  - create: [{pod: a}, {pod: b}]
  - expect: [{pod: a, boundTo: n1}, {pod: b, boundTo: n1}]
