apiVersion: sched.test/v1
kind: Scenario
id: bind-retried-after-error
title: A pod whose first bind fails is bound without outside help
level: ${level}
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/#scheduling
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  server-error: {status: 500, level: must}
  unavailable: {status: 503, level: must}
  timeout: {status: 504, level: must}
  too-many-requests: {status: 429, level: must}
  forbidden: {status: 403, level: must}
  # The API server's own conflicts are final: the pod is bound, gated, going or another.
  conflict: {status: 409, level: should}
steps:
  - create: {node: n1, cpu: 1}
  - fault: {request: bind, pod: p, do: fail, status: "${status}", times: 1}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, boundTo: n1}
