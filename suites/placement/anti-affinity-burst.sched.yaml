apiVersion: sched.test/v1
kind: Scenario
id: placement-anti-affinity-burst
title: Pods that repel each other and arrive together get one node each
requires: [pod-affinity]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/
steps:
  - create: {node: "n${i}", count: 3}
  # No bind lands until all the pods have been tried.
  - fault: {request: bind, do: hold, as: slow}
  - create:
      pod: p-${i}
      count: 6
      labels: {app: a}
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: a}}}
  - expect: {requests: bind}
  - stays: {pods: {}}
  - release: slow
  - expect: [{pods: {}, boundTo: n0, count: 1}, {pods: {}, boundTo: n1, count: 1}, {pods: {}, boundTo: n2, count: 1}]
