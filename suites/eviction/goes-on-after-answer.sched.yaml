apiVersion: sched.test/v1
kind: Scenario
id: eviction-goes-on-after-answer
title: The pass goes on when its first eviction is refused, or finds no pod
requires: [eviction]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/api-eviction/
# The API allows a client to stop and to try again later.
level: should
cases:
  too-many-requests: {status: 429}
  not-found: {status: 404}
always: {requests: {verb: delete, resource: pods, by: descheduler}, count: 0}
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 10, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - fault: {request: evict, do: fail, status: "${status}", times: 1}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
