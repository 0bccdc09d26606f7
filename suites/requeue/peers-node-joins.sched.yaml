apiVersion: sched.test/v1
kind: Scenario
id: requeue-peers-node-joins
title: A pod is bound when the node that its peer named joins
requires: [pod-affinity, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#inter-pod-affinity-and-anti-affinity
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
steps:
  - create: {node: n1, labels: {zone: a}}
  - create: {pod: peer, labels: {app: a}, nodeName: n2}
  - create:
      pod: p
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, labelSelector: {matchLabels: {app: a}}}
  - expect: {pod: p, is: unschedulable}
  - create: {node: n2, labels: {zone: b}}
  - expect: {pod: p, boundTo: n2}
