apiVersion: sched.test/v1
kind: Scenario
id: bind-retried-without-echo
title: A failed bind is retried though the scheduler's own status update never comes back to it
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/#scheduling
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  # Optional, since a scheduler need not watch pods, nor write a status after a failed bind.
  watch-paused: {withhold: {watch: pods, do: pause, optional: true}}
  update-refused:
    withhold: {request: {verb: [patch, update], subresource: status}, pod: p, do: fail, optional: true}
steps:
  - create: {node: n1, cpu: 1}
  - fault: {request: bind, pod: p, do: hold, as: first}
  - create: {pod: p, cpu: 1}
  - expect: {requests: bind, pod: p}
  - fault: ${withhold}
  # A 504, because a scheduler may repeat the request after a 500, and never put the pod back in its queue.
  - release: {fault: first, do: fail, status: 504}
  - expect: {pod: p, boundTo: n1}
