apiVersion: sched.test/v1
kind: Scenario
id: quota-all-fit
title: Pods that arrive together are all bound if the limit holds them all
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 2000}}
  - create: {pod: "p${i}", count: 20, cpu: 100m}
  - expect: {pods: {}, is: bound, count: 20}
