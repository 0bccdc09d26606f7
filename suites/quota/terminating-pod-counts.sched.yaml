# Some schedulers free the quota at the deletion, so that a preemptor need not wait.
apiVersion: sched.test/v1
kind: Scenario
id: quota-terminating-pod-counts
title: A pod is charged until it has stopped, and not only until it is deleted
level: should
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 1000}}
  - create: {pod: first, cpu: 1}
  - expect: {pod: first, is: running}
  - patch: {pod: first, merge: {metadata: {annotations: {sched.test/agent: "off"}}}}
  - delete: {pod: first, grace: 600}
  - create: {pod: next, cpu: 1}
  - stays: {pod: next, is: unbound}
  - delete: {pod: first, grace: 0}
  - expect: {pod: next, is: bound}
