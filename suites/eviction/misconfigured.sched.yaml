apiVersion: sched.test/v1
kind: Scenario
id: eviction-misconfigured
title: A bad configuration is an error, and evicts nothing
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#policy-default-evictor-and-strategy-plugins
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 10, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: run-misconfigured
  - expect: {requests: evict, count: 0}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
