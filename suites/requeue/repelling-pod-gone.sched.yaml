apiVersion: sched.test/v1
kind: Scenario
id: requeue-repelling-pod-gone
title: A pod with no rules is bound when another pod's anti-affinity stops keeping it out
requires: [pod-affinity, proxy]
reference:
  - https://github.com/kubernetes/design-proposals-archive/blob/main/scheduling/podaffinity.md#a-comment-on-symmetry
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  guard-deleted: {change: {delete: {pod: guard, grace: 0}}}
  guard-finished: {change: {patch: {pod: guard, merge: {status: {phase: Succeeded}}}}}
  node-loses-key: {change: {patch: {node: n1, merge: {metadata: {labels: {zone: null}}}}}}
  free-node-moves: {change: {patch: {node: n2, merge: {metadata: {labels: {zone: b}}}}}}
  free-node-joins: {change: {create: {node: n3, labels: {zone: b}}}}
  own-namespace-unlabelled: {change: {patch: {namespace: red, merge: {metadata: {labels: {team: null}}}}}}
steps:
  - create: [{node: n1, labels: {zone: a}}, {node: n2, labels: {zone: a}}, {namespace: red, labels: {team: red}}]
  - create:
      pod: guard
      nodeName: n1
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: zone
                labelSelector: {matchLabels: {app: a}}
                namespaceSelector: {matchLabels: {team: red}}
  - create: {pod: p, namespace: red, labels: {app: a}}
  - expect: {pod: p, namespace: red, is: unschedulable}
  - ${change}
  - expect: {pod: p, namespace: red, is: bound}
