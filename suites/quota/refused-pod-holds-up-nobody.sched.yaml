# A queue may serve its pods strictly in order.
apiVersion: sched.test/v1
kind: Scenario
id: quota-refused-pod-holds-up-nobody
title: A pod that is too large for what is left does not hold up a smaller one
level: should
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 2000}}
  - create: {pod: large, cpu: 3}
  - stays: {pod: large, is: unbound}
  - create: {pod: small, cpu: 1}
  - expect: [{pod: small, is: bound}, {pod: large, is: unbound}]
