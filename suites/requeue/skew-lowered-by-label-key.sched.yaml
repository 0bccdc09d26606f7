apiVersion: sched.test/v1
kind: Scenario
id: requeue-skew-lowered-by-label-key
title: A pod is bound when a counted pod stops agreeing with it on one of its matchLabelKeys
requires: [topology-spread, proxy]
# From 1.34 the API server merges the keys into the selector. Earlier releases leave them to the scheduler.
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/#spread-constraint-definition
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: [{node: a, labels: {zone: a}}, {node: full, pods: 0, labels: {zone: b}}]
  - create: {pod: counted, labels: &labels {app: a, version: new}, nodeName: a}
  - create:
      pod: p
      labels: *labels
      spec:
        topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: zone
            whenUnsatisfiable: DoNotSchedule
            labelSelector: {matchLabels: {app: a}}
            matchLabelKeys: [version]
  - expect: {pod: p, is: unschedulable}
  - patch: {pod: counted, merge: {metadata: {labels: {version: old}}}}
  - expect: {pod: p, boundTo: a}
