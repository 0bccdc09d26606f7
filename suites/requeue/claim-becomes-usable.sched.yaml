apiVersion: sched.test/v1
kind: Scenario
id: requeue-claim-becomes-usable
title: A pod is bound when its claim, or that claim's volume, comes to be
requires: [volumes, proxy]
reference:
  - https://kubernetes.io/docs/concepts/storage/persistent-volumes/#claims-as-volumes
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  claim-created:
    first:
      - create: &volume
          apiVersion: v1
          kind: PersistentVolume
          metadata: {name: data}
          spec:
            capacity: {storage: 10Gi}
            accessModes: [ReadWriteOnce]
            csi: {driver: disk.sched.test, volumeHandle: data}
            claimRef: {namespace: "${namespace}", name: data}
    change:
      create: &claim
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: &bound {name: data, annotations: {pv.kubernetes.io/bind-completed: "yes"}}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}, volumeName: data}
  claim-bound:
    first: [{create: [*volume, {file: ../../fixtures/manifests/waiting-claim.yaml}]}]
    change: {patch: {kind: PersistentVolumeClaim, name: data, merge: {metadata: *bound, spec: {volumeName: data}}}}
  claim-replaced:
    first: [{create: [*volume, {file: ../../fixtures/manifests/waiting-claim.yaml}]}]
    change:
      - patch: {kind: PersistentVolumeClaim, name: data, merge: {metadata: {finalizers: null}}}
      - delete: {kind: PersistentVolumeClaim, name: data}
      - create: *claim
  volume-created: {first: [{create: *claim}], change: {create: *volume}}
steps:
  - create: {file: ../../fixtures/manifests/csi-nodes.yaml, count: 2}
  - create: {node: n1}
  - ${first}
  - create: {pod: p, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}}
  # A scheduler may wait for a missing claim without writing PodScheduled=False.
  - stays: {pod: p, is: unbound}
  - ${change}
  - expect: {pod: p, boundTo: n1}
