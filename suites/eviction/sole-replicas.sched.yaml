apiVersion: sched.test/v1
kind: Scenario
id: eviction-sole-replicas
title: Workloads with too few replicas are left alone
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#evictor-plugin-configuration-default-evictor
params: {minReplicas: 2}
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {pod: "solo-${i}", count: 8, cpu: 1, labels: {app: solo}, owner: "solo-${i}", nodeName: hot}
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 2, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
  - expect: {requests: evict, pods: {app: solo}, count: 0}
