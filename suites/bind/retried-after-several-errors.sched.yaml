apiVersion: sched.test/v1
kind: Scenario
id: bind-retried-after-several-errors
title: A pod is bound after six failed binds in a row
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/#scheduling
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: {node: n1, cpu: 1}
  - fault: {request: bind, pod: p, do: fail, times: 6}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, boundTo: n1}
