apiVersion: sched.test/v1
kind: Scenario
id: requeue-event-mid-attempt
title: A change that arrives while a pod's refusal is being written is not lost
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  node-added: {hold: hold, change: {create: {node: n2}}}
  blocker-deleted: {hold: hold, change: {delete: {pod: blocker, grace: 0}}}
  reply-held: {hold: hold-reply, change: {create: {node: n2}}}
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: blocker, cpu: 1, nodeName: n1}
  - fault: {request: &refusal {verb: [patch, update], subresource: status}, pod: p, do: "${hold}", as: slow}
  - create: {pod: p, cpu: 1}
  - expect: {requests: *refusal, pod: p}
  - ${change}
  - release: slow
  - expect: {pod: p, is: bound}
