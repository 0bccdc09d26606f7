apiVersion: sched.test/v1
kind: Scenario
id: bind-failure-holds-up-nobody
title: Other pods are bound while one pod's binds keep failing
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/#scheduling
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: {node: n1}
  - fault: {request: bind, pod: p, do: fail}
  - create: {pod: p}
  - expect: {requests: bind, pod: p}
  - stays: {pod: p}  # A scheduler that repeats the request a few times has put the pod back in its queue.
  - create: {pod: other}
  - expect: {pod: other, boundTo: n1}
