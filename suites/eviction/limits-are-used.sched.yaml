apiVersion: sched.test/v1
kind: Scenario
id: eviction-limits-are-used
title: A pass goes on to other nodes and namespaces after one has reached its limit
requires: [eviction]
reference: https://github.com/kubernetes-sigs/descheduler#top-level-configuration
# A limit is an upper bound, so a descheduler may leave the rest to its next pass.
level: should
params: {evictionLimit: 2, nodeEvictionLimit: 1, namespaceEvictionLimit: 1}
steps:
  - create: [{node: hot, cpu: 10}, {node: hot-2, cpu: 10}, {node: cold, cpu: 20}, {namespace: other}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml, namespace: other}
  - create: {pod: "a-${i}", count: 5, cpu: 2, labels: {app: web}, owner: web, nodeName: hot}
  - create: {pod: "b-${i}", count: 5, namespace: other, cpu: 2, labels: {app: web}, owner: web, nodeName: hot-2}
  - do: relieve-busy-nodes
  - expect:
      - {pods: {app: web}, is: evicted, count: 1}
      - {pods: {app: web}, namespace: other, is: evicted, count: 1}
