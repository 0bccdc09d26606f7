apiVersion: sched.test/v1
kind: Scenario
id: permit-rejected-pod-returns
title: A rejected pod is not bound, and is tried again once a node has changed
requires: [permit, proxy]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#permit
cases:
  node-added: {change: {create: {node: n2, cpu: 1}}}
  # The pod needs all of the only node, so this also shows that its first reservation was given back.
  node-relabelled: {change: {patch: {node: n1, merge: {metadata: {labels: {disk: ssd}}}}}}
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: p, cpu: 1, hold: true}
  - permit: {pod: p, do: reject}
  # A scheduler may hold the pod again at once, without writing PodScheduled=False.
  - stays: {pod: p, is: unbound}
  - ${change}
  - expect: [{pod: p, is: held}, {requests: bind, pod: p, count: 0}]
  - permit: {pod: p, do: allow}
  - expect: {pod: p, is: bound}
