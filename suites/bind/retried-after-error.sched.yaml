apiVersion: sched.test/v1
kind: Scenario
id: bind-retried-after-error
title: A pod whose first bind fails is bound without outside help
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/
cases:
  server-error: {status: 500}
  unavailable: {status: 503}
  timeout: {status: 504}
  too-many-requests: {status: 429}
  conflict: {status: 409}
  forbidden: {status: 403}
steps:
  - create: {node: n1, cpu: 1}
  - fault: {request: bind, pod: p, do: fail, status: "${status}", times: 1}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, boundTo: n1}
