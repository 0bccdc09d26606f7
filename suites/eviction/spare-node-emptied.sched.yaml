apiVersion: sched.test/v1
kind: Scenario
id: eviction-spare-node-emptied
title: A spare node is emptied once a fuller node can take its pods
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#highnodeutilization
steps:
  - create: [{node: n1, cpu: 10}, {node: n2, cpu: 10}, {node: n3, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "few-${i}", count: 3, cpu: 1, labels: {app: web, group: few}, owner: web, nodeName: n1}
  - do: empty-spare-nodes
  - expect: {requests: evict, count: 0}
  # Each of these pods would fit on another node, so only its node's load keeps it.
  - create: {pod: a, cpu: 4, labels: {app: web, group: many}, owner: web, nodeName: n2}
  - create: {pod: b, cpu: 4, labels: {app: web, group: many}, owner: web, nodeName: n3}
  - do: empty-spare-nodes
  - expect: [{pods: {group: few}, is: evicted, count: 3}, {requests: evict, pods: {group: many}, count: 0}]
