apiVersion: sched.test/v1
kind: Scenario
id: eviction-limit-per-pass
title: The limit of a pass holds over all its nodes together
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#top-level-configuration
params: {evictionLimit: 2}
steps:
  - create: [{node: hot, cpu: 10}, {node: hot-2, cpu: 10}, {node: cold, cpu: 20}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "a-${i}", count: 10, cpu: 1, labels: {app: web, group: a}, owner: web, nodeName: hot}
  - create: {pod: "b-${i}", count: 10, cpu: 1, labels: {app: web, group: b}, owner: web, nodeName: hot-2}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1, max: 2}}
