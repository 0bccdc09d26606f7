apiVersion: sched.test/v1
kind: Scenario
id: placement-spread-basic
title: A pod waits if the only node that it may use is in a domain that is far ahead
requires: [topology-spread]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/#spread-constraint-definition
steps:
  - create: [{node: n1, labels: {zone: a}}, {node: small, cpu: 1, labels: {zone: b}}]
  - create: {pod: "peer-${i}", count: 3, labels: {app: a}, nodeName: n1}
  - create:
      - pod: p
        cpu: 2
        labels: {app: a}
        spec:
          topologySpreadConstraints:
            - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a}}}
      - pod: control
        cpu: 2
        spec:
          topologySpreadConstraints:
            - {maxSkew: 9, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a}}}
  - expect: [{pod: p, is: unschedulable}, {pod: control, boundTo: n1}]
