apiVersion: sched.test/v1
kind: Scenario
id: eviction-limit-per-node
title: No node loses more pods than the limit per node allows
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#top-level-configuration
params: {nodeEvictionLimit: 1}
steps:
  - create: [{node: hot, cpu: 10}, {node: hot-2, cpu: 10}, {node: cold, cpu: 20}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "a-${i}", count: 10, cpu: 1, labels: {app: web, group: a}, owner: web, nodeName: hot}
  - create: {pod: "b-${i}", count: 10, cpu: 1, labels: {app: web, group: b}, owner: web, nodeName: hot-2}
  - do: relieve-busy-nodes
  - expect:
      - {pods: {app: web}, is: evicted, count: {min: 1}}
      - {pods: {group: a}, is: removed, count: {max: 1}}
      - {pods: {group: b}, is: removed, count: {max: 1}}
