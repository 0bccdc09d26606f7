apiVersion: sched.test/v1
kind: Scenario
id: quota-basic
title: Pods are bound up to their queue's limit, and no further
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 2000}}
  - create: [{pod: a, cpu: 1}, {pod: b, cpu: 1}]
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}]
  - create: {pod: c, cpu: 1}
  - stays: {pod: c, is: unbound}
