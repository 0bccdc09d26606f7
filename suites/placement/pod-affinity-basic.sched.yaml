apiVersion: sched.test/v1
kind: Scenario
id: placement-pod-affinity-basic
title: A pod is placed if a pod that it requires is there, and waits if none is
requires: [pod-affinity]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#inter-pod-affinity-and-anti-affinity
steps:
  - create: {node: n1, labels: {zone: a}}
  - create: {pod: peer, labels: {app: present}, nodeName: n1}
  - create:
      - pod: p
        spec:
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - {topologyKey: zone, labelSelector: {matchLabels: {app: absent}}}
      - pod: control
        spec:
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - {topologyKey: zone, labelSelector: {matchLabels: {app: present}}}
  - expect: [{pod: p, is: unschedulable}, {pod: control, boundTo: n1}]
