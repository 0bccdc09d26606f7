apiVersion: sched.test/v1
kind: Scenario
id: bind-not-repeated-after-success
title: No bind follows the one that succeeded
level: should
reference: https://kubernetes.io/docs/reference/kubernetes-api/workload-resources/binding-v1/
cases:
  # A scheduler may repeat the request after a 500, and put the pod back in its queue after a 504.
  server-error: {status: 500}
  timeout: {status: 504}
steps:
  - create: {node: n1}
  - fault: {request: bind, pod: p, do: fail, status: "${status}", times: 1}
  - create: {pod: p}
  - expect: {pod: p, boundTo: n1}
  - expect: {requests: bind, pod: p, count: 2}
