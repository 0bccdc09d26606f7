apiVersion: sched.test/v1
kind: Scenario
id: placement-volume-basic
title: A pod with a bound claim is placed if a node can reach the volume, and waits if none can
requires: [volumes]
reference: https://kubernetes.io/docs/concepts/storage/persistent-volumes/#node-affinity
steps:
  - create: {file: ../../fixtures/manifests/csi-nodes.yaml, count: 2}
  - create: [{node: n1}, {file: ../../fixtures/manifests/bound-volume.yaml, count: 2}]
  - patch:
      kind: PersistentVolume
      name: d0
      merge:
        spec:
          nodeAffinity:
            required:
              nodeSelectorTerms: [{matchExpressions: [{key: zone, operator: In, values: [elsewhere]}]}]
  - create:
      - {pod: p, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: d0}}]}}
      - {pod: control, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: d1}}]}}
  - expect: [{pod: p, is: unschedulable}, {pod: control, boundTo: n1}]
