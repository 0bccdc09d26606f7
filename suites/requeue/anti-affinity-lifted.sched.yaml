apiVersion: sched.test/v1
kind: Scenario
id: requeue-anti-affinity-lifted
title: A pod is bound when the pod that it shuns no longer shares a domain with a free node
level: ${level}
requires: [pod-affinity, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/#inter-pod-affinity-and-anti-affinity
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  enemy-deleted: {level: must, change: {delete: {pod: enemy, grace: 0}}}
  enemy-finished: {level: must, change: {patch: {pod: enemy, merge: {status: {phase: Succeeded}}}}}
  enemy-relabelled: {level: must, change: {patch: {pod: enemy, merge: {metadata: {labels: {app: b}}}}}}
  free-node-moves: {level: must, change: {patch: {node: n1, merge: {metadata: {labels: {zone: b}}}}}}
  # The docs ask that every node has the topology key, so a scheduler may avoid one that lacks it.
  free-node-loses-key: {level: should, change: {patch: {node: n1, merge: {metadata: {labels: {zone: null}}}}}}
  enemys-node-moves: {level: must, change: {patch: {node: n2, merge: {metadata: {labels: {zone: b}}}}}}
  free-node-joins: {level: must, change: {create: {node: n3, labels: {zone: b}}}}
  free-node-joins-without-key: {level: should, change: {create: {node: n3}}}
steps:
  # No other rule refuses the pod on any node, or that rule's wake-ups could stand in for this one's.
  - create: [{node: n1, labels: {zone: a}}, {node: n2, labels: {zone: a}}]
  - create: {pod: enemy, labels: {app: a}, nodeName: n2}
  - create:
      pod: p
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, labelSelector: {matchLabels: {app: a}}}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, is: bound}
