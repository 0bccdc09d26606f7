apiVersion: sched.test/v1
kind: Scenario
id: gang-bind-goes-wrong
title: The whole gang ends up bound although one member's bind goes wrong once
requires: [gang-fit, proxy]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
cases:
  server-error: {fault: {request: bind, pod: b, do: fail, status: 500, times: 1}}
  time-out: {fault: {request: bind, pod: b, do: fail, status: 504, times: 1}}
  reply-lost: {fault: {request: bind, pod: b, do: lose-reply, times: 1}}
steps:
  - create: {node: n1, cpu: 3}
  - fault: ${fault}
  - do: {create-gang: {gang: g, size: 3}}
  - do:
      - {create-gang-member: {pod: a, gang: g, size: 3}}
      - {create-gang-member: {pod: b, gang: g, size: 3}}
      - {create-gang-member: {pod: c, gang: g, size: 3}}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}, {pod: c, is: bound}]
  # The gang holds its own room, and no more.
  - delete: [pod: a, pod: b, pod: c]
  - create: {pod: next, cpu: 3}
  - expect: {pod: next, is: bound}
