apiVersion: sched.test/v1
kind: Scenario
id: eviction-idle-cluster
title: Nothing is evicted while every node is spare
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#lownodeutilization
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: a, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - create: {pod: b, cpu: 1, labels: {app: web}, owner: web, nodeName: cold}
  - do: relieve-busy-nodes
  - expect: {requests: evict, count: 0}
  - create: {pod: "web-${i}", count: 9, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
