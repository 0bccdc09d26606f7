apiVersion: sched.test/v1
kind: Scenario
id: placement-affinity-label-keys
title: A term's matchLabelKeys and mismatchLabelKeys narrow it by the pod's own labels
requires: [pod-affinity]
# The API server merges the keys into the selector when the pod is created. Before 1.31 it drops them by default.
k8s: ">=1.31"
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#matchlabelkeys
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#mismatchlabelkeys
cases:
  affinity-match:
    affinity:
      podAffinity: &match
        requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: zone, labelSelector: &app {matchLabels: {app: a}}, matchLabelKeys: [version]}
    labels: &new {version: new}
    besideNew: bound
    besideOld: unschedulable
  affinity-mismatch:
    affinity:
      podAffinity: &mismatch
        requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: zone, labelSelector: *app, mismatchLabelKeys: [version]}
    labels: *new
    besideNew: unschedulable
    besideOld: bound
  anti-affinity-match: {affinity: {podAntiAffinity: *match}, labels: *new, besideNew: unschedulable, besideOld: bound}
  anti-affinity-mismatch: {affinity: {podAntiAffinity: *mismatch}, labels: *new, besideNew: bound, besideOld: unschedulable}
  # A key that the pod lacks is ignored.
  own-label-absent: {affinity: {podAffinity: *match}, labels: {}, besideNew: bound, besideOld: bound}
steps:
  - create: [{node: a, labels: {zone: a}}, {node: b, labels: {zone: b}}]
  - create:
      - {pod: new, labels: {app: a, version: new}, nodeName: a}
      - {pod: old, labels: {app: a, version: old}, nodeName: b}
  - create:
      - {pod: beside-new, labels: "${labels}", spec: {nodeSelector: {zone: a}, affinity: "${affinity}"}}
      - {pod: beside-old, labels: "${labels}", spec: {nodeSelector: {zone: b}, affinity: "${affinity}"}}
  - expect: [{pod: beside-new, is: "${besideNew}"}, {pod: beside-old, is: "${besideOld}"}]
