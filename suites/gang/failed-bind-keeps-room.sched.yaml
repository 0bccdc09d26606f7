# Binds are not atomic, and no scheduler promises to keep the room of one that has failed.
apiVersion: sched.test/v1
kind: Scenario
id: gang-failed-bind-keeps-room
title: A member whose bind fails is not left behind for a pod that was waiting
level: should
requires: [gang-fit, proxy]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1, cpu: 2}
  - fault: {request: bind, pod: b, do: hold, times: 1, as: slow}
  - do: {create-gang: {gang: g, size: 2}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 2}}, {create-gang-member: {pod: b, gang: g, size: 2}}]
  - expect: {requests: bind, pod: b}
  - create: {pod: rival, cpu: 1}
  - stays: {pod: rival, is: unbound}
  - release: {fault: slow, do: fail, status: 504}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}, {pod: rival, is: unbound}]
