apiVersion: sched.test/v1
kind: Scenario
id: quota-limit-raised
title: A raised limit lets in as many waiting pods as it holds, with the running ones counted
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 1000}}
  - create: {pod: "p${i}", count: 4, cpu: 1}
  - expect: {pods: {}, is: bound, count: 1}
  - do: {set-queue-limit: {queue: "${namespace}", cpu: 3000}}
  - expect: {pods: {}, is: bound, count: 3}
