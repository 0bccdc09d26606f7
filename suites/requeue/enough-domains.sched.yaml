apiVersion: sched.test/v1
kind: Scenario
id: requeue-enough-domains
title: A pod that minDomains keeps out is bound when a further domain joins
requires: [topology-spread, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: {node: n1, labels: {zone: a}}
  - create: {pod: a1, labels: {app: a}, nodeName: n1}
  - create:
      pod: p
      labels: {app: a}
      spec:
        topologySpreadConstraints:
          - maxSkew: 1
            minDomains: 2
            topologyKey: zone
            whenUnsatisfiable: DoNotSchedule
            labelSelector: {matchLabels: {app: a}}
  - expect: {pod: p, is: unschedulable}
  - create: {node: n2, labels: {zone: b}}
  - expect: {pod: p, boundTo: n2}
