apiVersion: sched.test/v1
kind: Scenario
id: requeue-storage-capacity-appears
title: A waiting claim is given a node when its driver comes to have the capacity there
requires: [volumes, volume-capacity, proxy]
reference:
  - https://kubernetes.io/docs/concepts/storage/storage-capacity/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  capacity-raised: {change: {patch: {kind: CSIStorageCapacity, name: scant, merge: {capacity: 10Gi}}}}
  capacity-published:
    change:
      create: &ample
        apiVersion: storage.k8s.io/v1
        kind: CSIStorageCapacity
        metadata: {name: ample}
        storageClassName: late
        capacity: 10Gi
        nodeTopology: {}
  tracking-switched-off:
    change: {patch: {kind: CSIDriver, name: disk.sched.test, merge: {spec: {storageCapacity: false}}}}
steps:
  - create: {file: ../../fixtures/manifests/csi-nodes.yaml, count: 2}
  - create:
      - {node: n1}
      - apiVersion: storage.k8s.io/v1
        kind: CSIDriver
        metadata: {name: disk.sched.test}
        spec: {storageCapacity: true}
      - apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: late}
        provisioner: disk.sched.test
        volumeBindingMode: WaitForFirstConsumer
      - {<<: *ample, metadata: {name: scant}, capacity: 1Gi}
      - {file: ../../fixtures/manifests/waiting-claim.yaml}
  - create: {pod: p, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect:
      kind: PersistentVolumeClaim
      name: data
      match: {metadata: {annotations: {volume.kubernetes.io/selected-node: n1}}}
