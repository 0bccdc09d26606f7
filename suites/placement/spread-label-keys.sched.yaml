apiVersion: sched.test/v1
kind: Scenario
id: placement-spread-label-keys
title: A constraint counts the pods that agree with the pod on each of its matchLabelKeys that it has
requires: [topology-spread]
# From 1.34 the API server merges the keys into the selector. Earlier releases leave them to the scheduler.
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/#spread-constraint-definition
cases:
  one-key-differs: {own: &both {app: a, version: new, tenant: red}, others: {app: a, version: new, tenant: blue}, is: bound}
  other-lacks-key: {own: *both, others: {app: a, version: new}, is: bound}
  own-label-absent: {own: {app: a, version: new}, others: *both, is: unschedulable}
steps:
  - create: [{node: a, labels: {zone: a}}, {node: full, pods: 0, labels: {zone: b}}]
  - create: {pod: other, labels: "${others}", nodeName: a}
  - create:
      pod: p
      labels: "${own}"
      spec:
        topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: zone
            whenUnsatisfiable: DoNotSchedule
            labelSelector: {matchLabels: {app: a}}
            matchLabelKeys: [version, tenant]
  - expect: {pod: p, is: "${is}"}
