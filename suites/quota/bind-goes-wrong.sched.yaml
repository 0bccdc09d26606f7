apiVersion: sched.test/v1
kind: Scenario
id: quota-bind-goes-wrong
title: A pod whose bind goes wrong once is charged once, and not after it has gone
requires: [quota, proxy]
reference: docs/batch.md#the-rules-for-queues
cases:
  error: {fault: {request: bind, pod: p, do: fail, status: 504, times: 1}}
  reply-lost: {fault: {request: bind, pod: p, do: lose-reply, times: 1}}
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 1000}}
  - fault: ${fault}
  - create: {pod: p, cpu: 1}
  - expect: {pod: p, is: running}
  - create: {pod: next, cpu: 1}
  - stays: {pod: next, is: unbound}
  - delete: {pod: p}
  - expect: {pod: next, is: bound}
