apiVersion: sched.test/v1
kind: Scenario
id: requeue-volume-zone-matches
title: A pod is bound when a node and its volume come to be labelled with the same zone
# Node affinity has replaced these labels, and the docs state their effect only for kube-scheduler.
level: should
requires: [volumes, proxy]
reference:
  - https://kubernetes.io/docs/reference/labels-annotations-taints/#topologykubernetesiozone
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  volume-relabelled:
    change: {patch: {kind: PersistentVolume, name: d0, merge: {metadata: {labels: {topology.kubernetes.io/zone: a}}}}}
  node-relabelled: {change: {patch: {node: n1, merge: &b {metadata: {labels: {topology.kubernetes.io/zone: b}}}}}}
  node-joins: {change: {create: {node: n2, merge: *b}}}
steps:
  - create: {file: ../../fixtures/manifests/csi-nodes.yaml, count: 3}
  - create:
      - {node: n1, labels: {topology.kubernetes.io/zone: a}}
      - {file: ../../fixtures/manifests/bound-volume.yaml, count: 1}
  - patch: {kind: PersistentVolume, name: d0, merge: *b}
  - create: {pod: p, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: d0}}]}}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, is: bound}
