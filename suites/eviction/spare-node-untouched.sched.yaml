apiVersion: sched.test/v1
kind: Scenario
id: eviction-spare-node-untouched
title: A pod on a spare node stays, however cheap it is to evict
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#lownodeutilization
steps:
  # With a third node the pod would fit elsewhere, so that no fit check is what keeps it.
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}, {node: empty, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: a-settled, cpu: 1, priority: -10, labels: {app: web}, owner: web, nodeName: cold}
  - create: {pod: "web-${i}", count: 10, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
  - expect: {requests: evict, pod: a-settled, count: 0}
