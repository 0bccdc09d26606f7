apiVersion: sched.test/v1
kind: Scenario
id: permit-allowed-alone
title: Allowing one of two held pods binds that pod and no other
requires: [permit]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#permit
steps:
  - create: {node: n1}
  - create: [{pod: first, hold: true}, {pod: second, hold: true}]
  - expect: {pods: {}, is: held}
  - permit: {pod: second, do: allow}
  - expect: [{pod: second, boundTo: n1}, {pod: first, is: unbound}]
  - permit: {pod: first, do: allow}
  - expect: {pod: first, boundTo: n1}
