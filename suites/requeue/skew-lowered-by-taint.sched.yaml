apiVersion: sched.test/v1
kind: Scenario
id: requeue-skew-lowered-by-taint
title: A pod whose constraint honours taints is bound when the emptiest domain is tainted
requires: [topology-spread, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: [{node: n1, labels: {zone: a}}, {node: full, pods: 0, labels: {zone: b}}]
  - create: {pod: a1, labels: {app: a}, nodeName: n1}
  - create:
      pod: p
      labels: {app: a}
      spec:
        topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: zone
            whenUnsatisfiable: DoNotSchedule
            labelSelector: {matchLabels: {app: a}}
            nodeTaintsPolicy: Honor
  - expect: {pod: p, is: unschedulable}
  - patch: {node: full, merge: {spec: {taints: [{key: busy, effect: NoSchedule}]}}}
  - expect: {pod: p, boundTo: n1}
