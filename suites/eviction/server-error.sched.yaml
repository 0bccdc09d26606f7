apiVersion: sched.test/v1
kind: Scenario
id: eviction-server-error
title: A server error leads to no delete, and does not keep the node busy
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://kubernetes.io/docs/concepts/workloads/pods/disruptions/
waive: {no-crash: An error status is a fair way to report the error.}
always: {requests: {verb: delete, resource: pods, by: descheduler}, count: 0}
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 10, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - fault: {request: evict, do: fail, status: 500, times: 1}
  - do: relieve-busy-nodes
  # It may give up on a pass that met an error.
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
