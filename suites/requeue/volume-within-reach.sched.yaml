apiVersion: sched.test/v1
kind: Scenario
id: requeue-volume-within-reach
title: A pod is bound when a node comes to meet its volume's node affinity
requires: [volumes, proxy]
reference:
  - https://kubernetes.io/docs/concepts/storage/persistent-volumes/#node-affinity
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  node-relabelled: {change: {patch: {node: n1, merge: {metadata: {labels: {rack: b}}}}}}
  node-joins: {change: {create: {node: n2, labels: {rack: b}}}}
  volume-replaced:
    change:
      - patch: {kind: PersistentVolume, name: d0, merge: {metadata: {finalizers: null}}}
      - delete: {kind: PersistentVolume, name: d0}
      - create:
          apiVersion: v1
          kind: PersistentVolume
          metadata: {name: d0}
          spec:
            capacity: {storage: 1Gi}
            accessModes: [ReadWriteOnce]
            csi: {driver: disk.sched.test, volumeHandle: d0}
steps:
  - create: {file: ../../fixtures/manifests/csi-nodes.yaml, count: 3}
  - create: [{node: n1, labels: {rack: a}}, {file: ../../fixtures/manifests/bound-volume.yaml, count: 1}]
  - patch:
      kind: PersistentVolume
      name: d0
      merge:
        spec:
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: rack, operator: In, values: [b]}]}]}}
  - create: {pod: p, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: d0}}]}}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, is: bound}
