apiVersion: sched.test/v1
kind: Scenario
id: requeue-last-peer-gone
title: A pod that attracts its own kind may go anywhere once the last of them is gone
requires: [pod-affinity, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#scheduling-a-group-of-pods-with-inter-pod-affinity-to-themselves
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  deleted: {change: {delete: {pod: old, grace: 0}}}
  finished: {change: {patch: {pod: old, merge: {status: {phase: Succeeded}}}}}
  relabelled: {change: {patch: {pod: old, merge: {metadata: {labels: {app: b}}}}}}
steps:
  - create: [{node: n1, unschedulable: true}, {node: n2}]
  - create: {pod: old, labels: {app: a}, nodeName: n1}
  - create:
      pod: p
      labels: {app: a}
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: a}}}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, boundTo: n2}
