apiVersion: sched.test/v1
kind: Scenario
id: eviction-threshold
title: A node is busy above its threshold, and not at it
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#lownodeutilization
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 7, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: relieve-busy-nodes
  - expect: {requests: evict, count: 0}
  - create: {pod: web-7, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
