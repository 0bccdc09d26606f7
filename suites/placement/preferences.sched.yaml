apiVersion: sched.test/v1
kind: Scenario
id: placement-preferences
title: Pods go to the node that they prefer, though another is emptier
level: should
requires: [preferences]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
cases:
  soft-taint: {taints: ["busy:PreferNoSchedule"], spec: {}}
  node-affinity:
    taints: []
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 10, preference: {matchExpressions: [{key: zone, operator: In, values: [a]}]}}
            - {weight: 100, preference: {matchExpressions: [{key: zone, operator: In, values: [b]}]}}
  pod-affinity:
    taints: []
    spec:
      affinity:
        podAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 100, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: friend}}}}
  anti-affinity:
    taints: []
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 100, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: crowd}}}}
  spread:
    taints: []
    spec:
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: crowd}}}
steps:
  - create: [{node: emptier, labels: {zone: a}, taints: "${taints}"}, {node: preferred, labels: {zone: b}}]
  - create:
      - {pod: "crowd-${i}", count: 3, labels: {app: crowd}, nodeName: emptier}
      - {pod: friend, cpu: 8, memory: 32Gi, labels: {app: friend}, nodeName: preferred}
  - create: {pod: "p-${i}", count: 3, labels: {app: p}, spec: "${spec}"}
  - expect: {pods: {app: p}, boundTo: preferred}
