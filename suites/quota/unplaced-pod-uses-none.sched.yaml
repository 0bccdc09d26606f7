apiVersion: sched.test/v1
kind: Scenario
id: quota-unplaced-pod-uses-none
title: A pod that can't be placed yet uses no quota, and is held to the limit once it can
requires: [quota, quota-at-placement]
reference: docs/batch.md#the-rules-for-queues
cases:
  gated:
    spec: {schedulingGates: [name: sched.test/hold]}
    change: {patch: {pod: early, merge: {spec: {schedulingGates: null}}}}
  fits-nowhere:
    spec: {nodeSelector: {disk: ssd}}
    change: {patch: {node: n1, merge: {metadata: {labels: {disk: ssd}}}}}
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 1000}}
  - create: {pod: early, cpu: 1, spec: "${spec}"}
  - stays: {pod: early, is: unbound}
  - create: {pod: late, cpu: 1}
  - expect: {pod: late, is: bound}
  - ${change}
  - stays: {pod: early, is: unbound}
  - delete: {pod: late}
  - expect: {pod: early, is: bound}
