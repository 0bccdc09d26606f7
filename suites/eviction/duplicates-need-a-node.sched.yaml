apiVersion: sched.test/v1
kind: Scenario
id: eviction-duplicates-need-a-node
title: Duplicates stay until another node can take one
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler/issues/566
  - https://github.com/kubernetes-sigs/descheduler/issues/1237
cases:
  tainted: {others: [{node: other, cpu: 10, taints: "dedicated=db:NoSchedule"}]}
  full: {others: [{node: other, cpu: 10}, {pod: load, cpu: 10, nodeName: other}]}
steps:
  - create: {node: hot, cpu: 10}
  - create: ${others}
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 4, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: remove-duplicates
  - expect: {requests: evict, count: 0}
  - create: {node: cold, cpu: 10}
  - do: remove-duplicates
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
