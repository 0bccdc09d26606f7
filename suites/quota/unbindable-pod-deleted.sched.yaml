apiVersion: sched.test/v1
kind: Scenario
id: quota-unbindable-pod-deleted
title: A pod that is deleted while its binds fail leaves no charge
requires: [quota, proxy]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 1000}}
  - fault: {request: bind, pod: p, do: fail, status: 504}
  - create: {pod: p, cpu: 1}
  - expect: {requests: bind, pod: p}
  - delete: {pod: p}
  - create: {pod: next, cpu: 1}
  - expect: {pod: next, is: bound}
