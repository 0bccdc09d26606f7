apiVersion: sched.test/v1
kind: Scenario
id: eviction-absent-owner
title: A pod whose ReplicaSet does not exist does not stop the pass
requires: [eviction]
reference: https://github.com/kubernetes-sigs/descheduler#pod-evictions
# No document says what a missing owner means for the other pods.
level: should
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: an-orphan, cpu: 1, priority: -10, labels: {app: orphan}, owner: absent, nodeName: hot}
  - create: {pod: "web-${i}", count: 9, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
