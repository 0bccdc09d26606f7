apiVersion: sched.test/v1
kind: Scenario
id: requeue-own-labels-changed
title: A pod is bound when a change to its own labels lifts a rule about pods
requires: ["${feature}", proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#scheduling-a-group-of-pods-with-inter-pod-affinity-to-themselves
  - https://github.com/kubernetes/design-proposals-archive/blob/main/scheduling/podaffinity.md#a-comment-on-symmetry
  - https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  becomes-first-of-its-kind:
    feature: pod-affinity
    guard: {}
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: b}}}]
  no-longer-shunned:
    feature: pod-affinity
    guard:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: a}}}]
    spec: {}
  no-longer-adds-to-skew:
    feature: topology-spread
    guard: {}
    spec:
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a}}}
steps:
  - create: [{node: n1, labels: {zone: a}}, {node: full, pods: 0, labels: {zone: b}}]
  - create: {pod: guard, labels: {app: a}, nodeName: n1, spec: "${guard}"}
  - create: {pod: p, labels: {app: a}, spec: "${spec}"}
  - expect: {pod: p, is: unschedulable}
  - patch: {pod: p, merge: {metadata: {labels: {app: b}}}}
  - expect: {pod: p, boundTo: n1}
