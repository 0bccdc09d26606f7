apiVersion: sched.test/v1
kind: Scenario
id: requeue-claim-can-be-provisioned
title: A waiting claim is given a node when its class comes to allow one
requires: [volumes, proxy]
reference:
  - https://kubernetes.io/docs/concepts/storage/storage-classes/#allowed-topologies
  - https://github.com/kubernetes/design-proposals-archive/blob/main/storage/volume-topology-scheduling.md#bind
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  class-created:
    first: []
    change:
      create: &class
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: late}
        provisioner: disk.sched.test
        volumeBindingMode: WaitForFirstConsumer
  topologies-corrected:
    first: &elsewhere [{create: {<<: *class, allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [b]}]}]}}]
    change:
      patch:
        kind: StorageClass
        name: late
        merge: {allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]}
  node-relabelled: {first: *elsewhere, change: {patch: {node: n1, merge: {metadata: {labels: {zone: b}}}}}}
steps:
  - create: {file: ../../fixtures/manifests/csi-nodes.yaml, count: 2}
  - create: [{node: n1, labels: {zone: a}}, {file: ../../fixtures/manifests/waiting-claim.yaml}]
  - ${first}
  - create: {pod: p, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect:
      kind: PersistentVolumeClaim
      name: data
      match: {metadata: {annotations: {volume.kubernetes.io/selected-node: n1}}}
