apiVersion: sched.test/v1
kind: Scenario
id: placement-bind-waits-for-provisioning
title: A claim is given a node that its class allows, and the pod is not bound before the claim is
requires: [volumes]
reference:
  - https://kubernetes.io/docs/concepts/storage/storage-classes/#allowed-topologies
  - https://github.com/kubernetes/design-proposals-archive/blob/main/storage/volume-topology-scheduling.md#bind
steps:
  - create:
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: large}, spec: {drivers: [{name: disk.sched.test, nodeID: large}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: small}, spec: {drivers: [{name: disk.sched.test, nodeID: small}]}}
  - create: [{node: large, labels: {zone: a}}, {node: small, cpu: 1, labels: {zone: b}}]
  - create:
      - apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: late}
        provisioner: disk.sched.test
        volumeBindingMode: WaitForFirstConsumer
        allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [b]}]}]
      - {file: ../../fixtures/manifests/waiting-claim.yaml, as: claim}
  - create: {pod: p, cpu: 1, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}
  - expect:
      kind: PersistentVolumeClaim
      name: data
      match: {metadata: {annotations: {volume.kubernetes.io/selected-node: small}}}
  - stays: {requests: bind, pod: p, count: 0}
  - create:
      apiVersion: v1
      kind: PersistentVolume
      metadata: {name: made}
      spec:
        storageClassName: late
        accessModes: [ReadWriteOnce]
        capacity: {storage: 10Gi}
        csi: {driver: disk.sched.test, volumeHandle: made}
        claimRef: {namespace: "${namespace}", name: data, uid: "${claim.metadata.uid}"}
  - patch:
      kind: PersistentVolumeClaim
      name: data
      merge: {metadata: {annotations: {pv.kubernetes.io/bind-completed: "yes"}}, spec: {volumeName: made}}
  - expect: {pod: p, boundTo: small}
