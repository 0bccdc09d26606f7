apiVersion: sched.test/v1
kind: Scenario
id: quota-full-queue-holds-up-no-other
title: A full queue neither holds up another queue, nor takes what that one frees
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: [{node: n1}, {namespace: other}]
  - do: {create-queue: {queue: "${namespace}", cpu: 1000}}
  - do: {create-queue: {queue: "${namespaces.other}", cpu: 1000}}
  - create: {pod: "p${i}", count: 3, cpu: 1, priority: 50}
  - expect: {pods: {}, is: bound, count: 1}
  - create: {pod: outsider, namespace: other, cpu: 1}
  - expect: {pod: outsider, namespace: other, is: running}
  - delete: {pod: outsider, namespace: other}
  - stays: {pods: {}, is: bound, count: 1}
