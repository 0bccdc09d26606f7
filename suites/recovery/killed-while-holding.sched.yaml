apiVersion: sched.test/v1
kind: Scenario
id: recovery-killed-while-holding
title: A pod that was held when the scheduler was killed is held again, and bound when allowed
requires: [permit]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#permit
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: p, cpu: 1, hold: true}
  - expect: {pod: p, is: held}
  - restart: scheduler
  - expect: {pod: p, is: held}
  - stays: {requests: bind, pod: p, count: 0}
  - permit: {pod: p, do: allow}
  - expect: {pod: p, boundTo: n1}
