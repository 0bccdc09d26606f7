apiVersion: sched.test/v1
kind: Scenario
id: requeue-pinned-node-grown
title: A pod that is pinned to one node by name is bound when that node grows
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#how-pods-with-resource-requests-are-scheduled
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: [{node: pinned, cpu: 1}, {node: other}]
  - create:
      pod: p
      cpu: 2
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [pinned]}]}]
  - expect: {pod: p, is: unschedulable}
  - patch: {node: pinned, merge: {status: {capacity: {cpu: 2}, allocatable: {cpu: 2}}}}
  - expect: {pod: p, boundTo: pinned}
