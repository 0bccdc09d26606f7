apiVersion: sched.test/v1
kind: Scenario
id: requeue-attachment-deleted
title: A pod is bound when the attachment that filled its node's volume limit is deleted
# No doc says that an attachment without a pod counts. A pod that is bound early only waits for the detach.
level: should
requires: [volumes, volume-limits, proxy]
reference: https://github.com/kubernetes/kubernetes/issues/126502
steps:
  - create:
      - {node: n1}
      - {file: ../../fixtures/manifests/one-volume-per-node.yaml}
      - {file: ../../fixtures/manifests/bound-volume.yaml, count: 2}
      - {file: ../../fixtures/manifests/attachment.yaml}
  - create: {pod: p, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: d1}}]}}
  - expect: {pod: p, is: unschedulable}
  - delete: {kind: VolumeAttachment, name: d0-on-n1}
  - expect: {pod: p, boundTo: n1}
