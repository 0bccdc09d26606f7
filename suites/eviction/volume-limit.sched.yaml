apiVersion: sched.test/v1
kind: Scenario
id: eviction-volume-limit
title: A pod stays while no other node can attach one more volume
requires: [eviction]
reference: https://kubernetes.io/docs/concepts/storage/storage-limits/
# Few promise to look at volumes.
level: should
steps:
  - create: [{node: hot, cpu: 10}, {node: n1, cpu: 10}]
  - create: {file: ../../fixtures/manifests/web-replica-set.yaml}
  - create: {file: ../../fixtures/manifests/one-volume-per-node.yaml}
  - create: {file: ../../fixtures/manifests/bound-volume.yaml, count: 2}
  - create:
      - {pod: ballast, cpu: 8, nodeName: hot}
      - {pod: holder, nodeName: n1, spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: d1}}]}}
      - pod: p
        cpu: 1
        labels: {app: web}
        owner: web
        nodeName: hot
        spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: d0}}]}
  - do: relieve-busy-nodes
  - expect: {requests: evict, count: 0}
  - delete: {pod: holder, grace: 0}
  - do: relieve-busy-nodes
  - expect: {pod: p, is: evicted}
