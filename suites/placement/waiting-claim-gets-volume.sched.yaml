apiVersion: sched.test/v1
kind: Scenario
id: placement-waiting-claim-gets-volume
title: A claim that waits for its consumer gets a volume that is large enough, and the pod goes to its node
requires: [volumes]
controllers: [persistentvolume-binder]
reference: https://kubernetes.io/docs/concepts/storage/storage-classes/#volume-binding-mode
steps:
  - create: [{node: large}, {node: small, cpu: 1}]
  - create:
      - apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: late}
        provisioner: kubernetes.io/no-provisioner
        volumeBindingMode: WaitForFirstConsumer
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: too-small}
        spec:
          <<: &local {storageClassName: late, accessModes: [ReadWriteOnce], local: {path: /data}}
          capacity: {storage: 1Gi}
          nodeAffinity:
            required:
              nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [large]}]}]
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: enough}
        spec:
          <<: *local
          capacity: {storage: 10Gi}
          nodeAffinity:
            required:
              nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [small]}]}]
      - {file: ../../fixtures/manifests/waiting-claim.yaml}
  - expect: {kind: PersistentVolume, match: {status: {phase: Available}}}
  - create: {pod: p, cpu: 1, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}
  - expect: {pod: p, boundTo: small}
  - expect: {kind: PersistentVolumeClaim, name: data, match: {spec: {volumeName: enough}}}
