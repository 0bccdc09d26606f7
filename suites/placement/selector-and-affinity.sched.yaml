apiVersion: sched.test/v1
kind: Scenario
id: placement-selector-and-affinity
title: A pod with a node selector and node affinity needs a node that meets both
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
steps:
  - create: [{node: only-disk, labels: {disk: ssd}}, {node: only-zone, labels: {zone: a}}]
  - create:
      pod: p
      spec:
        nodeSelector: {disk: ssd}
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [a]}]}]
  - expect: {pod: p, is: unschedulable}
  - create: {node: both, labels: {disk: ssd, zone: a}}
  - expect: {pod: p, boundTo: both}
