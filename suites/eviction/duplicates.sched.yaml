apiVersion: sched.test/v1
kind: Scenario
id: eviction-duplicates
title: Of two replicas on one node, one goes
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#removeduplicates
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 2, cpu: 4, labels: {app: web}, owner: web, nodeName: hot}
  - do: remove-duplicates
  - expect: {pods: {app: web}, is: evicted, count: 1}
