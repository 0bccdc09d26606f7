apiVersion: sched.test/v1
kind: Scenario
id: quota-burst
title: Pods that can all be placed at the same moment never pass the limit
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
always: {pods: {}, is: bound, count: {max: 10}}
cases:
  pods-arrive: {first: {create: {node: n1}}, last: []}
  node-arrives: {first: [], last: {create: {node: n1}}}
steps:
  - ${first}
  - do: {create-queue: {queue: "${namespace}", cpu: 1000}}
  - create: {pod: "p${i}", count: 30, cpu: 100m}
  - ${last}
  - expect: {pods: {}, is: bound, count: 10}
