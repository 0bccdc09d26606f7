apiVersion: sched.test/v1
kind: Scenario
id: requeue-volume-offered
title: A waiting claim is given a volume when one becomes available
requires: [volumes, proxy]
reference:
  - https://kubernetes.io/docs/concepts/storage/storage-classes/#volume-binding-mode
  - https://github.com/kubernetes/design-proposals-archive/blob/main/storage/volume-topology-scheduling.md#bind
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: {file: ../../fixtures/manifests/csi-nodes.yaml, count: 2}
  - create:
      - {node: n1}
      - apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: late}
        provisioner: kubernetes.io/no-provisioner
        volumeBindingMode: WaitForFirstConsumer
      - {file: ../../fixtures/manifests/waiting-claim.yaml}
  - create: {pod: p, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}
  - expect: {pod: p, is: unschedulable}
  - create:
      apiVersion: v1
      kind: PersistentVolume
      metadata: {name: offered}
      spec:
        storageClassName: late
        capacity: {storage: 10Gi}
        accessModes: [ReadWriteOnce]
        csi: {driver: disk.sched.test, volumeHandle: offered}
      status: {phase: Available}
  - expect: {kind: PersistentVolume, name: offered, match: {spec: {claimRef: {name: data}}}}
