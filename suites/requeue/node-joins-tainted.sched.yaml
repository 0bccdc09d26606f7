apiVersion: sched.test/v1
kind: Scenario
id: requeue-node-joins-tainted
title: A pod that only anti-affinity keeps out is bound to a node that joins closed and then opens
requires: [pod-affinity, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#inter-pod-affinity-and-anti-affinity
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  tainted: {spec: {taints: [{key: starting, effect: NoSchedule}]}}
  cordoned: {spec: {unschedulable: true}}
steps:
  - create: {node: n1}
  - create: {pod: blocker, labels: {app: a}, nodeName: n1}
  - create:
      pod: p
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: a}}}
  - expect: {pod: p, is: unschedulable}
  - create: {node: n2, merge: {spec: "${spec}"}}
  - patch: {node: n2, merge: {spec: {taints: null, unschedulable: null}}}
  - expect: {pod: p, boundTo: n2}
