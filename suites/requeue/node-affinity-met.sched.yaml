apiVersion: sched.test/v1
kind: Scenario
id: requeue-node-affinity-met
title: A pod is bound when a node's labels come to meet its required node affinity
requires: [proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  in: {rule: {key: rank, operator: In, values: ["2"]}, labels: {rank: "2"}}
  exists: {rule: {key: disk, operator: Exists}, labels: {disk: ssd}}
  not-in: {rule: {key: rank, operator: NotIn, values: ["1"]}, labels: {rank: "2"}}
  does-not-exist: {rule: {key: rank, operator: DoesNotExist}, labels: {rank: null}}
  greater-than: {rule: {key: rank, operator: Gt, values: ["9"]}, labels: {rank: "10"}}
steps:
  - create: {node: n1, labels: {rank: "1"}}
  - create:
      pod: p
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: ["${rule}"]}]
  - expect: {pod: p, is: unschedulable}
  - patch: {node: n1, merge: {metadata: {labels: "${labels}"}}}
  - expect: {pod: p, boundTo: n1}
