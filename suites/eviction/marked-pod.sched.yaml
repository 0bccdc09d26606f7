apiVersion: sched.test/v1
kind: Scenario
id: eviction-marked-pod
title: A pod that is marked as evictable loses its protection
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#pod-evictions
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {pod: "bare-${i}", count: 10, cpu: 1, labels: {app: bare}, nodeName: hot}
  - do: {mark-evictable: {pod: bare-4}}
  - do: relieve-busy-nodes
  - expect: [{pod: bare-4, is: evicted}, {requests: evict, count: 1}]
