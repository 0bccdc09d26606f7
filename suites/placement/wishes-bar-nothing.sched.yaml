apiVersion: sched.test/v1
kind: Scenario
id: placement-wishes-bar-nothing
title: A preference that no node meets keeps no pod waiting
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/
cases:
  soft-taint: {taints: ["busy:PreferNoSchedule"], spec: {}}
  node-affinity:
    taints: []
    spec:
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 100, preference: {matchExpressions: [{key: disk, operator: Exists}]}}
  schedule-anyway:
    taints: []
    spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]}
steps:
  - create: {node: n1, taints: "${taints}"}
  - create: {pod: p, spec: "${spec}"}
  - expect: {pod: p, boundTo: n1}
