apiVersion: sched.test/v1
kind: Scenario
id: placement-self-affinity
title: The first of a group that attracts itself goes anywhere, and the rest follow it
requires: [pod-affinity]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#scheduling-a-group-of-pods-with-inter-pod-affinity-to-themselves
steps:
  - create: [{node: "n${i}", count: 3, cpu: 3, labels: {zone: "z${i}"}}, {node: no-zone}]
  - create:
      pod: p-${i}
      count: 4
      cpu: 1
      labels: {app: a}
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, labelSelector: {matchLabels: {app: a}}}
  - expect: {pods: {}, is: bound, count: 3, as: first}
  - expect: {pods: {}, boundTo: "${first.spec.nodeName}", count: {min: 3}}
