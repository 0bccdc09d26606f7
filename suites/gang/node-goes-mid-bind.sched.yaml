# A scheduler may send its binds one at a time, or send a failed bind again as it was.
apiVersion: sched.test/v1
kind: Scenario
id: gang-node-goes-mid-bind
title: A gang whose node went while its binds were failing ends up on another
level: should
requires: [gang-fit, proxy]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: gone, cpu: 2}
  - fault:
      - {request: bind, pod: a, do: hold}
      - {request: bind, pod: b, do: hold}
  - do: {create-gang: {gang: g, size: 2}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 2}}, {create-gang-member: {pod: b, gang: g, size: 2}}]
  - expect: [{requests: bind, pod: a}, {requests: bind, pod: b}]
  - delete: {node: gone}
  - create: {node: n1, cpu: 2}
  - stays: [{pod: a, match: {spec: {nodeName: null}}}, {pod: b, match: {spec: {nodeName: null}}}]
  - release: {fault: all, do: fail, status: 504}
  - expect: [{pod: a, boundTo: n1}, {pod: b, boundTo: n1}]
