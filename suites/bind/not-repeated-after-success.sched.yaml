apiVersion: sched.test/v1
kind: Scenario
id: bind-not-repeated-after-success
title: No bind follows the one that succeeded
level: should
reference: https://kubernetes.io/docs/reference/kubernetes-api/workload-resources/binding-v1/
steps:
  - create: {node: n1}
  - fault: {request: bind, pod: p, do: fail, times: 1}
  - create: {pod: p}
  - expect: {pod: p, boundTo: n1}
  - expect: {requests: bind, pod: p, count: 2}
