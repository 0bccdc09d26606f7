apiVersion: sched.test/v1
kind: Scenario
id: requeue-skew-lowered-by-node
title: A pod is bound when a change to the nodes brings its skew within bounds
requires: [topology-spread, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  emptiest-deleted: {change: {delete: {node: n2}}}
  emptiest-loses-key: {change: {patch: {node: n2, merge: {metadata: {labels: {zone: null}}}}}}
  emptiest-joins-the-other: {change: {patch: {node: n2, merge: {metadata: {labels: {zone: a}}}}}}
  emptiest-leaves-selector: {change: {patch: {node: n2, merge: {metadata: {labels: {disk: null}}}}}}
  free-node-gains-key: {change: {patch: {node: no-zone, merge: {metadata: {labels: {zone: b}}}}}}
  free-node-joins: {change: {create: {node: n3, labels: {zone: c, disk: ssd}}}}
steps:
  - create:
      - {node: n1, labels: {zone: a, disk: ssd}}
      - {node: n2, labels: {zone: b, disk: ssd}, taints: ["busy:NoSchedule"]}
      - {node: no-zone, labels: {disk: ssd}}
  - create: {pod: a1, labels: {app: a}, nodeName: n1}
  - create:
      pod: p
      labels: {app: a}
      spec:
        nodeSelector: {disk: ssd}
        topologySpreadConstraints:
          - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a}}}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, is: bound}
