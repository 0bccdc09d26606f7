apiVersion: sched.test/v1
kind: Scenario
id: placement-attachment-counts
title: A volume that is still attached counts against the limit, though no pod uses it
# No doc says that an attachment without a pod counts. A pod that is bound early only waits for the detach.
level: should
requires: [volumes, volume-limits]
reference: https://github.com/kubernetes/kubernetes/issues/126502
steps:
  - create:
      - {node: n1}
      - {file: ../../fixtures/manifests/one-volume-per-node.yaml}
      - {file: ../../fixtures/manifests/bound-volume.yaml, count: 2}
      - {file: ../../fixtures/manifests/attachment.yaml}
  - create: {pod: p, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: d1}}]}}
  - expect: {pod: p, is: unschedulable}
