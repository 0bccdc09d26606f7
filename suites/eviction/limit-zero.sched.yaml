apiVersion: sched.test/v1
kind: Scenario
id: eviction-limit-zero
title: A limit of zero allows no eviction
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#top-level-configuration
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 10, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: {relieve-busy-nodes-up-to: {limit: 0}}
  - expect: {requests: evict, count: 0}
  - do: {relieve-busy-nodes-up-to: {limit: 1}}
  - expect: {pods: {app: web}, is: evicted, count: 1}
