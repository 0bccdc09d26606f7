apiVersion: sched.test/v1
kind: Scenario
id: quota-priority-is-no-pass
title: A pod of higher priority waits or preempts, but does not take its queue past the limit
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
always: {pods: {}, is: bound, match: {metadata: {deletionTimestamp: null}}, count: {max: 2}}
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 2000}}
  - create: [{pod: a, cpu: 1}, {pod: b, cpu: 1}]
  - expect: [{pod: a, is: running}, {pod: b, is: running}]
  - create: {pod: high, cpu: 1, priority: 50}
  - stays: {pod: high}
