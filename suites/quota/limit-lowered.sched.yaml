apiVersion: sched.test/v1
kind: Scenario
id: quota-limit-lowered
title: A lowered limit keeps new pods out until enough others have gone
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 4000}}
  - create: [{pod: a, cpu: 1}, {pod: b, cpu: 1}]
  - expect: [{pod: a, is: running}, {pod: b, is: running}]
  - do: {set-queue-limit: {queue: "${namespace}", cpu: 2000}}
  - create: {pod: next, cpu: 1}
  - stays: {pod: next, is: unbound}
  - delete: {pod: a}
  - expect: {pod: next, is: bound}
