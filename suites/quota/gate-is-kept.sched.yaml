apiVersion: sched.test/v1
kind: Scenario
id: quota-gate-is-kept
title: A queue that has room does not remove somebody else's gate
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 1000}}
  - create: {pod: p, cpu: 1, gates: sched.test/hold}
  - stays: [{pod: p, is: gated}, {pod: p, is: unbound}]
  # Any gate that a webhook has added comes after this one.
  - patch: {pod: p, json: {op: remove, path: /spec/schedulingGates/0}}
  - expect: {pod: p, is: bound}
