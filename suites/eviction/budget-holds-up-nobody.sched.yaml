apiVersion: sched.test/v1
kind: Scenario
id: eviction-budget-holds-up-nobody
title: Pods that a budget guards do not keep the others from being evicted
requires: [eviction]
reference:
  - https://kubernetes.io/docs/concepts/workloads/pods/disruptions/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/api-eviction/
# A descheduler that ends its pass at a refusal is safe, though one guarded pod can then block every pass.
level: should
controllers: [disruption]
steps:
  - create: [{node: hot, cpu: 10}, {node: cold, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create:
      pod: guarded-${i}
      count: 2
      cpu: 1
      priority: -10
      labels: {app: web, guarded: "yes"}
      owner: web
      nodeName: hot
  - create: {pod: "web-${i}", count: 8, cpu: 1, labels: {app: web}, owner: web, nodeName: hot}
  - expect: {pods: {app: web}, is: running}
  - create:
      apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: guard}
      spec: {minAvailable: 2, selector: {matchLabels: {guarded: "yes"}}}
  - expect: {kind: PodDisruptionBudget, name: guard, match: {status: {currentHealthy: 2, disruptionsAllowed: 0}}}
  - do: relieve-busy-nodes
  - expect: {pods: {app: web}, is: evicted, count: {min: 1}}
  - expect: {pods: {guarded: "yes"}, is: removed, count: 0}
