apiVersion: sched.test/v1
kind: Scenario
id: preemption-becomes-possible-by-affinity
title: A pod preempts on a full node when the peer that it needs appears beside that node
requires: [preemption, pod-affinity]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
steps:
  - create: [{node: n1, cpu: 4, labels: {zone: a}}, {node: closed, labels: {zone: a}, taints: ["busy:NoSchedule"]}]
  - create: {pod: victim, cpu: 4, nodeName: n1}
  - create:
      pod: p
      cpu: 4
      priority: 1000
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, labelSelector: {matchLabels: {app: a}}}
  - expect: {pod: p, is: unschedulable}
  - create: {pod: peer, labels: {app: a}, nodeName: closed}
  - expect: {pod: p, boundTo: n1}
