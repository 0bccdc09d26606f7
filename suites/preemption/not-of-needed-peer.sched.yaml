apiVersion: sched.test/v1
kind: Scenario
id: preemption-not-of-needed-peer
title: No pod is preempted where the preemptor's affinity needs the very pod that is in its way
requires: [preemption, pod-affinity]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#inter-pod-affinity-on-lower-priority-pods
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: peer, cpu: 4, labels: {app: a}, nodeName: n1}
  - create:
      pod: p
      cpu: 1
      priority: 1000
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: a}}}
  - expect: [{pod: p, is: unschedulable}, {pods: {}, is: removed, count: 0}]
  - patch: {node: n1, merge: {status: {capacity: {cpu: 5}, allocatable: {cpu: 5}}}}
  - expect: {pod: p, boundTo: n1}
