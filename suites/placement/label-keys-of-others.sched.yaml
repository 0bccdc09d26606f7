apiVersion: sched.test/v1
kind: Scenario
id: placement-label-keys-of-others
title: A placed pod's anti-affinity keeps away only the pods that its label keys select
requires: [pod-affinity]
# The API server merges the keys into the selector when the pod is created. Before 1.31 it drops them by default.
k8s: ">=1.31"
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#matchlabelkeys
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#mismatchlabelkeys
  - https://github.com/kubernetes/design-proposals-archive/blob/main/scheduling/podaffinity.md#a-comment-on-symmetry
cases:
  match:
    term: {topologyKey: zone, labelSelector: &app {matchLabels: {app: a}}, matchLabelKeys: [tenant]}
    shunned: red
    welcome: blue
  mismatch:
    term: {topologyKey: zone, labelSelector: *app, mismatchLabelKeys: [tenant]}
    shunned: blue
    welcome: red
steps:
  - create: {node: n1, labels: {zone: a}}
  - create:
      pod: guard
      labels: {tenant: red}
      nodeName: n1
      spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: ["${term}"]}}}
  - create:
      - {pod: shunned, labels: {app: a, tenant: "${shunned}"}}
      - {pod: welcome, labels: {app: a, tenant: "${welcome}"}}
  - expect: [{pod: shunned, is: unschedulable}, {pod: welcome, boundTo: n1}]
