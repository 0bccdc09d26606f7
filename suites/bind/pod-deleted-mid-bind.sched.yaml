apiVersion: sched.test/v1
kind: Scenario
id: bind-pod-deleted-mid-bind
title: A pod that is deleted while its bind is under way leaves nothing reserved
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/#scheduling
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  # The API server answers 404.
  before-it-lands: {hold: hold}
  # The scheduler is told of success for a pod that it has already seen go.
  before-the-reply: {hold: hold-reply}
steps:
  - create: {node: n1, cpu: 1}
  - fault: {request: bind, pod: p, do: "${hold}", as: slow}
  - create: {pod: p, cpu: 1}
  - expect: {requests: bind, pod: p}
  - delete: {pod: p, grace: 0}
  - release: slow
  - create: {pod: next, cpu: 1}
  - expect: {pod: next, boundTo: n1}
