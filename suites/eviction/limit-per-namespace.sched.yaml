apiVersion: sched.test/v1
kind: Scenario
id: eviction-limit-per-namespace
title: A namespace loses no more pods than the limit per namespace allows
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#top-level-configuration
params: {namespaceEvictionLimit: 1}
steps:
  - create: [{node: hot, cpu: 10}, {node: hot-2, cpu: 10}, {node: cold, cpu: 20}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "a-${i}", count: 10, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - create: {pod: "b-${i}", count: 10, cpu: 1, labels: {app: web}, owner: web, nodeName: hot-2}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: 1}
