apiVersion: sched.test/v1
kind: Scenario
id: eviction-dry-run
title: A dry run removes no pod, where a real run does
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler/blob/master/docs/cli/descheduler.md
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 10, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: preview-busy-nodes
  - expect: {pods: {app: web}, is: removed, count: 0}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
