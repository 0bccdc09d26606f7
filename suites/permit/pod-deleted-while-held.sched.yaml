apiVersion: sched.test/v1
kind: Scenario
id: permit-pod-deleted-while-held
title: A rival that was waiting for a held pod's room is bound when that pod is deleted
requires: [permit, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#permit
  - https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: p, cpu: 1, hold: true}
  - expect: {pod: p, is: held}
  - create: {pod: rival, cpu: 1}
  - expect: {pod: rival, is: unschedulable}
  - delete: {pod: p}
  - expect: {pod: rival, boundTo: n1}
