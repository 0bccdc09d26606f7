apiVersion: sched.test/v1
kind: Scenario
id: eviction-busy-node-relieved
title: Pods leave a busy node through the Eviction API, and are never deleted
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://kubernetes.io/docs/concepts/workloads/pods/disruptions/
  - https://github.com/kubernetes-sigs/descheduler#lownodeutilization
cases:
  cpu: {size: {cpu: 10}}
  memory: {size: {memory: 10Gi}}
  pod-slots: {size: {pods: 10}}
always: {requests: {verb: [delete, deletecollection], resource: pods, by: descheduler}, count: 0}
steps:
  - create: [{node: hot, resources: "${size}"}, {node: cold, resources: "${size}"}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 10, cpu: 1, memory: 1Gi, labels: {app: web}, owner: web, nodeName: hot}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
