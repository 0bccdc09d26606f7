apiVersion: sched.test/v1
kind: Scenario
id: eviction-namesakes-are-no-duplicates
title: ReplicaSets of one name in two namespaces are different workloads
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#removeduplicates
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}, {namespace: other}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml, namespace: other}
  - create:
      - {pod: web-0, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
      - {pod: web-0, namespace: other, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: remove-duplicates
  - expect: {requests: evict, count: 0}
  - create: {pod: web-1, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: remove-duplicates
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
