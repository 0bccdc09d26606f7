apiVersion: sched.test/v1
kind: Scenario
id: requeue-anti-affinity-lifted-across-namespaces
title: A pod is bound when its anti-affinity stops selecting a pod in another namespace
requires: [pod-affinity, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#namespace-selector
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  enemy-deleted: {change: {delete: {pod: enemy, namespace: red, grace: 0}}}
  enemy-relabelled: {change: {patch: {pod: enemy, namespace: red, merge: {metadata: {labels: {app: b}}}}}}
  namespace-unlabelled: {change: {patch: {namespace: red, merge: {metadata: {labels: {team: null}}}}}}
steps:
  - create: [{node: n1}, {namespace: red, labels: {team: red}}]
  - create: {pod: enemy, namespace: red, labels: {app: a}, nodeName: n1}
  - create:
      pod: p
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector: {matchLabels: {app: a}}
                namespaceSelector: {matchLabels: {team: red}}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, boundTo: n1}
