apiVersion: sched.test/v1
kind: Scenario
id: placement-spread-counts
title: Only live pods of its own namespace that its constraint selects count against a pod
level: ${level}
requires: [topology-spread]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/
cases:
  other-namespace: {level: must, namespaced: red, labels: {app: a, version: new}, then: []}
  other-labels: {level: must, namespaced: null, labels: {app: b, version: new}, then: []}
  other-version: {level: must, namespaced: null, labels: {app: a, version: old}, then: []}
  # The docs count every pod that the selector matches. Leaving out a terminating one is kube-scheduler's choice.
  terminating:
    level: should
    namespaced: null
    labels: {app: a, version: new}
    then: [{delete: {pod: other, grace: 600}}]
steps:
  - create: [{namespace: red}, {node: a, labels: {zone: a}}, {node: b, pods: 0, labels: {zone: b}}]
  - create:
      pod: other
      namespace: "${namespaced}"
      labels: "${labels}"
      nodeName: a
      annotations: {sched.test/agent: "off"}
  - ${then}
  - create:
      pod: p-${i}
      count: 2
      labels: {app: a, version: new, role: waiting}
      spec:
        topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: zone
            whenUnsatisfiable: DoNotSchedule
            labelSelector: {matchLabels: {app: a}}
            matchLabelKeys: [version]
  - expect:
      - {pods: {role: waiting}, boundTo: a, count: {min: 1}}
      - {pods: {role: waiting}, is: unschedulable, count: {min: 1}}
