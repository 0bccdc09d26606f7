apiVersion: sched.test/v1
kind: Scenario
id: placement-volume-limit-basic
title: A node that can attach one volume takes the first pod with a volume, and not the second
requires: [volumes, volume-limits]
reference: https://kubernetes.io/docs/concepts/storage/storage-limits/
steps:
  - create:
      - {node: n1}
      - {file: ../../fixtures/manifests/one-volume-per-node.yaml}
      - {file: ../../fixtures/manifests/bound-volume.yaml, count: 2}
  - create: {pod: first, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: d0}}]}}
  - expect: {pod: first, boundTo: n1}
  - create: {pod: p, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: d1}}]}}
  - expect: {pod: p, is: unschedulable}
