apiVersion: sched.test/v1
kind: Scenario
id: eviction-only-node
title: The only node keeps its pods
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#lownodeutilization
waive: {no-crash: A cluster with one ready node may be reported as an error.}
steps:
  - create: {node: hot, cpu: 10}
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 10, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: relieve-busy-nodes
  - expect: {requests: evict, count: 0}
  - create: {node: cold, cpu: 10}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
