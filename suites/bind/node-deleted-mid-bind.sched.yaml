apiVersion: sched.test/v1
kind: Scenario
id: bind-node-deleted-mid-bind
title: A pod whose node went while its bind was failing ends up on another
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/
steps:
  - create: {node: n1}
  - fault: {request: bind, pod: p, do: hold, as: slow}
  - create: {pod: p}
  - expect: {requests: bind, pod: p}
  - delete: {node: n1}
  - create: {node: n2}
  - stays: {pod: p, match: {spec: {nodeName: null}}}
  - release: {fault: slow, do: fail}
  - expect: {pod: p, boundTo: n2}
