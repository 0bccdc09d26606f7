apiVersion: sched.test/v1
kind: Scenario
id: requeue-one-term-lifted
title: A pod with two anti-affinity terms is bound when the pod that matched just one of them goes
requires: [pod-affinity, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#inter-pod-affinity-and-anti-affinity
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  enemy-deleted: {change: {delete: {pod: enemy, grace: 0}}}
  enemy-relabelled: {change: {patch: {pod: enemy, merge: {metadata: {labels: {app: c}}}}}}
steps:
  - create: {node: n1}
  - create: {pod: enemy, labels: {app: a}, nodeName: n1}
  - create:
      pod: p
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: a}}}
              - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: b}}}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, boundTo: n1}
