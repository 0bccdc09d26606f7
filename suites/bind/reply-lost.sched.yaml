apiVersion: sched.test/v1
kind: Scenario
id: bind-reply-lost
title: A pod whose bind took effect unannounced is counted on its node, and only until it is deleted
reference:
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  connection-dropped: {status: null}
  gateway-timeout: {status: 504}
  # A scheduler that repeats the request is then told that the pod is bound already.
  server-error: {status: 500}
steps:
  - create: {node: n1, cpu: 2}
  - fault: {request: bind, pod: p, do: lose-reply, status: "${status}", times: 1}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, boundTo: n1}
  - stays: {pod: p, boundTo: n1}
  - create: {pod: large, cpu: 2}
  - expect: {pod: large, is: unschedulable}
  - delete: {pod: p}
  - expect: {pod: large, boundTo: n1}
