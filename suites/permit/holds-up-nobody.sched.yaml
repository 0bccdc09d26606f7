apiVersion: sched.test/v1
kind: Scenario
id: permit-holds-up-nobody
title: Other pods are bound while one is held
requires: [permit]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#permit
steps:
  - create: {node: n1, cpu: 2}
  - create: {pod: p, cpu: 1, hold: true}
  - expect: {pod: p, is: held}
  - create: {pod: other, cpu: 1}
  - expect: [{pod: other, boundTo: n1}, {pod: p, is: held}]
  - permit: {pod: p, do: allow}
  - expect: {pod: p, boundTo: n1}
