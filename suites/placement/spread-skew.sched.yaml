apiVersion: sched.test/v1
kind: Scenario
id: placement-spread-skew
title: A domain takes pods until it is maxSkew ahead of the emptiest, even if that one is full
requires: [topology-spread]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/
cases:
  skew-of-one: {skew: 1, room: 2}
  skew-of-three: {skew: 3, room: 4}
steps:
  - create:
      - {node: "a${i}", count: 2, labels: {zone: a}}
      - {node: b, pods: 1, labels: {zone: b}}
      - {node: no-zone}
  - create:
      pod: p-${i}
      count: 7
      labels: {app: a}
      spec:
        topologySpreadConstraints:
          - maxSkew: "${skew}"
            topologyKey: zone
            whenUnsatisfiable: DoNotSchedule
            labelSelector: {matchLabels: {app: a}}
  - expect:
      - {pods: {}, boundTo: [a0, a1], count: "${room}"}
      - {pods: {}, boundTo: b, count: 1}
      - {pods: {}, boundTo: no-zone, count: 0}
