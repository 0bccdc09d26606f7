apiVersion: sched.test/v1
kind: Scenario
id: eviction-limit-per-workload
title: A workload loses as many pods as the limit per workload allows
requires: [eviction]
reference: https://github.com/koordinator-sh/koordinator/issues/2074
# The reference limits a workload over a period of time. No document sets such a limit for one pass.
level: should
params: {workloadEvictionLimit: 1}
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 10, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: 1}
