apiVersion: sched.test/v1
kind: Scenario
id: eviction-node-selector
title: A busy node that the node selector leaves out keeps its pods
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#top-level-configuration
params: {nodeSelector: pool=managed}
steps:
  - create:
      - {node: hot, cpu: 10}
      - {node: cold, cpu: 10, labels: {pool: managed}}
      - {node: cold-2, cpu: 10, labels: {pool: managed}}
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 10, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: relieve-busy-nodes
  - expect: {requests: evict, count: 0}
  - patch: {node: hot, merge: {metadata: {labels: {pool: managed}}}}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
