apiVersion: sched.test/v1
kind: Scenario
id: quota-slow-bind
title: A pod is charged while its bind is under way
requires: [quota, proxy]
reference: docs/batch.md#the-rules-for-queues
cases:
  request-held: {hold: hold}
  reply-held: {hold: hold-reply}
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 1000}}
  - fault: {request: bind, pod: p, do: "${hold}", as: slow}
  - create: {pod: p, cpu: 1}
  - expect: {requests: bind, pod: p}
  - create: {pod: rival, cpu: 1}
  - stays: {pod: rival, is: unbound}
  - release: slow
  - expect: [{pod: p, is: bound}, {pod: rival, is: unbound}]
