apiVersion: sched.test/v1
kind: Scenario
id: recovery-first-list-fails
title: A scheduler whose first list fails tries again
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/#scheduling
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  pods: {resource: pods}
  nodes: {resource: nodes}
steps:
  - create: {node: n1}
  - stop: scheduler
  - create: {pod: p}
  - fault: {request: {verb: list, resource: "${resource}"}, by: scheduler, do: fail, status: 503, times: 2}
  - start: scheduler
  - expect: {pod: p, boundTo: n1}
