apiVersion: sched.test/v1
kind: Scenario
id: eviction-namespace-excluded
title: Pods of an excluded namespace stay
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#namespace-filtering
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 10, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: {relieve-busy-nodes-outside: {excluded: "${namespace}"}}
  - expect: {requests: evict, count: 0}
  - do: {relieve-busy-nodes-outside: {excluded: kube-system}}
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
