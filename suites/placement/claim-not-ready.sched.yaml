apiVersion: sched.test/v1
kind: Scenario
id: placement-claim-not-ready
title: A pod waits while its claim can't be used
requires: [volumes]
reference:
  - https://kubernetes.io/docs/concepts/storage/persistent-volumes/#claims-as-volumes
  - https://github.com/kubernetes/design-proposals-archive/blob/main/storage/postpone-pvc-deletion-if-used-in-a-pod.md#scheduler
cases:
  being-deleted: {claim: d0, change: {delete: {kind: PersistentVolumeClaim, name: d0}}}
  missing: {claim: absent, change: []}
  not-bound: {claim: data, change: {create: {file: ../../fixtures/manifests/waiting-claim.yaml}}}
steps:
  - create: {file: ../../fixtures/manifests/csi-nodes.yaml, count: 2}
  - create: [{node: n1}, {file: ../../fixtures/manifests/bound-volume.yaml, count: 2}]
  - ${change}
  - create:
      - {pod: p, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: "${claim}"}}]}}
      - {pod: control, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: d1}}]}}
  # A scheduler may wait for a missing claim without writing PodScheduled=False.
  - expect: [{pod: p, is: unbound}, {pod: control, boundTo: n1}]
