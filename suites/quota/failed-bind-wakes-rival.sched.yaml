apiVersion: sched.test/v1
kind: Scenario
id: quota-failed-bind-wakes-rival
title: A failed bind gives the pod's quota to a pod that waits
requires: [quota, quota-at-placement, proxy]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: [{node: n1, labels: {for: loser}}, {node: n2}]
  - do: {create-queue: {queue: "${namespace}", cpu: 1000}}
  - fault: {request: bind, pod: loser, do: hold, times: 1, as: slow}
  - create: {pod: loser, cpu: 1, spec: {nodeSelector: {for: loser}}}
  - expect: {requests: bind, pod: loser}
  # From here on the loser fits nowhere, so it can't take the quota again.
  - patch: {node: n1, merge: {metadata: {labels: {for: null}}}}
  - create: {pod: rival, cpu: 1}
  - stays: {pod: rival, is: unbound}
  - fault: {request: bind, pod: loser, do: fail, optional: true}
  - release: {fault: slow, do: fail}
  - expect: {pod: rival, is: bound}
