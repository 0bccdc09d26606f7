apiVersion: sched.test/v1
kind: Scenario
id: eviction-node-affinity
title: A pod leaves a node that no longer meets its affinity, once another does
requires: [eviction]
reference:
  - docs/descheduler.md#taking-the-suite
  - https://github.com/kubernetes-sigs/descheduler#removepodsviolatingnodeaffinity
steps:
  - create: [{node: n1}, {node: n2}, {node: a-cordoned, labels: {disk: ssd}, unschedulable: true}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {pod: content, labels: {app: web}, owner: web, nodeName: n1}
  - create:
      pod: misfit
      labels: {app: web}
      owner: web
      nodeName: n1
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: In, values: [ssd]}]}]
  - do: enforce-node-affinity
  - expect: {requests: evict, count: 0}
  - patch: {node: n2, merge: {metadata: {labels: {disk: ssd}}}}
  - do: enforce-node-affinity
  - expect: [{pod: misfit, is: evicted}, {requests: evict, pod: content, count: 0}]
