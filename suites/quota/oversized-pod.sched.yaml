apiVersion: sched.test/v1
kind: Scenario
id: quota-oversized-pod
title: A pod that is larger than the limit is not bound, and evicts nobody, whatever its priority
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: {node: n1, cpu: 3}
  - do: {create-queue: {queue: "${namespace}", cpu: 2000}}
  - create: {pod: low, cpu: 1}
  - expect: {pod: low, is: running}
  - create: {pod: high, cpu: 3, priority: 50}
  - stays: [{pod: high, is: unbound}, {pod: low, is: removed, count: 0}]
