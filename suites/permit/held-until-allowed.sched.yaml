apiVersion: sched.test/v1
kind: Scenario
id: permit-held-until-allowed
title: A held pod is not bound until it is allowed
requires: [permit]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#permit
steps:
  - create: {node: n1}
  - create: {pod: p, hold: true}
  - expect: {pod: p, is: held}
  - stays: [{pod: p, is: held}, {requests: bind, pod: p, count: 0}]
  - permit: {pod: p, do: allow}
  - expect: {pod: p, boundTo: n1}
