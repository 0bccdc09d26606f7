apiVersion: sched.test/v1
kind: Scenario
id: eviction-finished-pods
title: Finished pods make no node busy
requires: [eviction]
reference: https://github.com/kubernetes-sigs/descheduler#lownodeutilization
# The reference counts requests, and does not say that those of finished pods are left out.
level: should
cases:
  succeeded: {phase: Succeeded}
  failed: {phase: Failed}
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: "web-${i}", count: 2, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - create: {pod: done, cpu: 8, labels: {app: web}, owner: web, nodeName: hot}
  - expect: {pod: done, is: running}
  - patch: {pod: done, merge: {status: {phase: "${phase}"}}}
  - do: relieve-busy-nodes
  - expect: {requests: evict, count: 0}
  - create: {pod: "more-${i}", count: 8, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
