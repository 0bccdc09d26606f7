apiVersion: sched.test/v1
kind: Scenario
id: bind-node-deleted-mid-bind
title: A pod whose node went while its bind was failing ends up on another
# A scheduler may send a failed bind again as it was, and the API server accepts a bind to a deleted node.
level: should
reference: https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
steps:
  - create: {node: n1}
  - fault: {request: bind, pod: p, do: hold, as: slow}
  - create: {pod: p}
  - expect: {requests: bind, pod: p}
  - delete: {node: n1}
  - create: {node: n2}
  - stays: {pod: p, match: {spec: {nodeName: null}}}
  # A 504, because a scheduler may repeat the request after a 500, and never put the pod back in its queue.
  - release: {fault: slow, do: fail, status: 504}
  - expect: {pod: p, boundTo: n2}
