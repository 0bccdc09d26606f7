apiVersion: sched.test/v1
kind: Scenario
id: requeue-affinity-met
title: A pod is bound when a pod that its affinity selects comes to share a domain with a free node
requires: [pod-affinity, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#inter-pod-affinity-and-anti-affinity
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  peer-placed: {change: {create: {pod: peer, labels: {app: a}, nodeName: n1}}}
  peer-scheduled: {change: {create: {pod: peer, labels: {app: a}, spec: {nodeSelector: {zone: a}}}}}
  peer-relabelled: {change: {patch: {pod: stranger, merge: {metadata: {labels: {app: a}}}}}}
  free-node-moves: {change: {patch: {node: n1, merge: {metadata: {labels: {zone: b}}}}}}
  free-node-gains-key: {change: {patch: {node: no-zone, merge: {metadata: {labels: {zone: b}}}}}}
  peers-node-moves: {change: {patch: {node: closed, merge: {metadata: {labels: {zone: a}}}}}}
  free-node-joins: {change: {create: {node: n2, labels: {zone: b}}}}
steps:
  - create:
      - {node: n1, labels: {zone: a}}
      - {node: closed, labels: {zone: b}, taints: ["busy:NoSchedule"]}
      - {node: no-zone}
  - create: [{pod: stranger, nodeName: n1}, {pod: far-peer, labels: {app: a}, nodeName: closed}]
  - create:
      pod: p
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, labelSelector: {matchLabels: {app: a}}}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, is: bound}
