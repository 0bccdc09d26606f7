apiVersion: sched.test/v1
kind: Scenario
id: placement-volume-limit
title: A node at its volume limit takes a pod that shares an attached volume, and none that needs another
requires: [volumes, volume-limits]
reference:
  - https://kubernetes.io/docs/concepts/storage/storage-limits/
  - https://pkg.go.dev/k8s.io/api/storage/v1#VolumeNodeResources
steps:
  - create:
      - {node: n1}
      - {file: ../../fixtures/manifests/one-volume-per-node.yaml}
      - {file: ../../fixtures/manifests/bound-volume.yaml, count: 2}
  - create: {pod: user, nodeName: n1, spec: &d0 {volumes: [{name: v, persistentVolumeClaim: {claimName: d0}}]}}
  - create:
      - {pod: another, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: d1}}]}}
      - {pod: sharing, spec: *d0}
  - expect: [{pod: another, is: unschedulable}, {pod: sharing, boundTo: n1}]
