apiVersion: sched.test/v1
kind: Scenario
id: requeue-volume-affinity-updated
title: A pod is bound when its volume's node affinity moves from the old zone label to the present one
requires: [volumes, proxy]
reference:
  - https://kubernetes.io/docs/concepts/storage/persistent-volumes/#node-affinity
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: {file: ../../fixtures/manifests/csi-nodes.yaml, count: 2}
  - create:
      - {node: n1, labels: {topology.kubernetes.io/zone: a}}
      - {file: ../../fixtures/manifests/bound-volume.yaml, count: 1}
  - patch:
      kind: PersistentVolume
      name: d0
      merge:
        spec:
          nodeAffinity:
            required:
              nodeSelectorTerms:
                - matchExpressions: [{key: failure-domain.beta.kubernetes.io/zone, operator: In, values: [a]}]
  - create: {pod: p, spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: d0}}]}}
  - expect: {pod: p, is: unschedulable}
  - patch:
      kind: PersistentVolume
      name: d0
      json:
        - op: replace
          path: /spec/nodeAffinity/required/nodeSelectorTerms/0/matchExpressions/0/key
          value: topology.kubernetes.io/zone
  - expect: {pod: p, boundTo: n1}
