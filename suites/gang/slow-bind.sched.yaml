apiVersion: sched.test/v1
kind: Scenario
id: gang-slow-bind
title: A member whose bind outlasts the gang's time-out keeps its room
requires: [gang-fit, proxy]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1, cpu: 2}
  - fault: {request: bind, pod: b, do: hold, as: slow}
  - do: {create-gang: {gang: g, size: 2, seconds: 2}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 2, seconds: 2}}, {create-gang-member: {pod: b, gang: g, size: 2, seconds: 2}}]
  - expect: {requests: bind, pod: b}
  - create: {pod: rival, cpu: 1}
  - stays: {pod: rival, is: unbound, for: 2500ms}
  - release: slow
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}, {pod: rival, is: unbound}]
