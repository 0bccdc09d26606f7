apiVersion: sched.test/v1
kind: Scenario
id: placement-spread-two-constraints
title: A pod with two constraints goes only where both hold
requires: [topology-spread]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/
steps:
  - create:
      - {node: a1, labels: {zone: a, rack: "1"}}
      - {node: a2, labels: {zone: a, rack: "2"}}
      - {node: b1, labels: {zone: b, rack: "1"}}
  - create: {pod: other, labels: {app: a}, nodeName: a1}
  - create:
      pod: p
      labels: {app: a}
      spec:
        topologySpreadConstraints:
          - &zone
            maxSkew: 1
            topologyKey: zone
            whenUnsatisfiable: DoNotSchedule
            labelSelector: {matchLabels: {app: a}}
          - {<<: *zone, topologyKey: rack}
  - expect: {pod: p, is: unschedulable}
  - create: {node: b2, labels: {zone: b, rack: "2"}}
  - expect: {pod: p, boundTo: b2}
