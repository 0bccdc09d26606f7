apiVersion: sched.test/v1
kind: Scenario
id: requeue-volume-limit-lifted
title: A pod is bound when its node can attach one volume more
requires: [volumes, volume-limits, proxy]
reference:
  - https://kubernetes.io/docs/concepts/storage/storage-limits/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  user-deleted: {change: {delete: {pod: user, grace: 0}}}
  user-finished: {change: {patch: {pod: user, merge: {status: {phase: Succeeded}}}}}
  csi-node-replaced:
    change:
      - delete: {kind: CSINode, name: n1}
      - create:
          apiVersion: storage.k8s.io/v1
          kind: CSINode
          metadata: {name: n1}
          spec: {drivers: [{name: disk.sched.test, nodeID: n1, allocatable: {count: 2}}]}
  node-joins:
    change:
      create:
        - {node: n2}
        - &second
          apiVersion: storage.k8s.io/v1
          kind: CSINode
          metadata: {name: n2}
          spec: {drivers: [{name: disk.sched.test, nodeID: n2, allocatable: {count: 1}}]}
  node-joins-last:
    change: [{create: *second}, {create: {node: n2}}]
steps:
  - create:
      - {node: n1}
      - {file: ../../fixtures/manifests/one-volume-per-node.yaml}
      - {file: ../../fixtures/manifests/bound-volume.yaml, count: 2}
  - create: {pod: user, nodeName: n1, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: d0}}]}}
  - create: {pod: p, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: d1}}]}}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, is: bound}
