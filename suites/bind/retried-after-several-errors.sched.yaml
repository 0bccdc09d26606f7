apiVersion: sched.test/v1
kind: Scenario
id: bind-retried-after-several-errors
title: A pod is bound after six failed binds in a row
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/#scheduling
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  # A scheduler may repeat the request after a 500, and put the pod back in its queue after a 504.
  server-error: {status: 500}
  timeout: {status: 504}
steps:
  - create: {node: n1, cpu: 1}
  - fault: {request: bind, pod: p, do: fail, status: "${status}", times: 6}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, boundTo: n1}
