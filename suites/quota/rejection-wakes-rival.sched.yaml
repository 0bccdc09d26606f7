apiVersion: sched.test/v1
kind: Scenario
id: quota-rejection-wakes-rival
title: A held pod is charged, and its rejection gives the quota to a pod that waits
requires: [quota, quota-at-placement, permit, proxy]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: [{node: n1, labels: {for: held}}, {node: n2}]
  - do: {create-queue: {queue: "${namespace}", cpu: 1000}}
  - create: {pod: held, cpu: 1, hold: true, spec: {nodeSelector: {for: held}}}
  - expect: {pod: held, is: held}
  # From here on the held pod fits nowhere, so it can't take the quota again.
  - patch: {node: n1, merge: {metadata: {labels: {for: null}}}}
  - create: {pod: rival, cpu: 1}
  - stays: {pod: rival, is: unbound}
  - permit: {pod: held, do: reject}
  - expect: {pod: rival, is: bound}
