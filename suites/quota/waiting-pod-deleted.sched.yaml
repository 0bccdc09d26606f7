apiVersion: sched.test/v1
kind: Scenario
id: quota-waiting-pod-deleted
title: The deletion of a pod that was never charged frees nothing
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 1000}}
  - create: {pod: first, cpu: 1}
  - expect: {pod: first, is: bound}
  - create: [{pod: leaver, cpu: 1}, {pod: next, cpu: 1}]
  - stays: [{pod: leaver, is: unbound}, {pod: next, is: unbound}]
  - delete: {pod: leaver}
  - stays: {pod: next, is: unbound}
  - delete: {pod: first}
  - expect: {pod: next, is: bound}
