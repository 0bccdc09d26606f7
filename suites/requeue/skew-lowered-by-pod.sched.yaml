apiVersion: sched.test/v1
kind: Scenario
id: requeue-skew-lowered-by-pod
title: A pod is bound when other pods' comings and goings bring its skew within bounds
level: ${level}
requires: [topology-spread, proxy]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/
  - https://kubernetes.io/docs/concepts/scheduling-eviction/kube-scheduler/
cases:
  counted-pod-deleted: {level: must, change: {delete: {pod: a1, grace: 0}}}
  counted-pod-finished: {level: must, change: {patch: {pod: a1, merge: {status: {phase: Succeeded}}}}}
  # The docs don't say that a pod stops counting when it begins to terminate.
  counted-pod-terminating: {level: should, change: {delete: {pod: a1, grace: 600}}}
  counted-pod-relabelled: {level: must, change: {patch: {pod: a1, merge: {metadata: {labels: {app: b}}}}}}
  pod-placed-in-emptiest: {level: must, change: {create: {pod: a2, labels: {app: a}, nodeName: n2}}}
  pod-relabelled-in-emptiest: {level: must, change: {patch: {pod: stranger, merge: {metadata: {labels: {app: a}}}}}}
steps:
  - create: [{node: n1, labels: {zone: a}}, {node: n2, labels: {zone: b}, taints: ["busy:NoSchedule"]}]
  - create:
      - {pod: a1, labels: {app: a}, nodeName: n1, annotations: {sched.test/agent: "off"}}
      - {pod: stranger, nodeName: n2}
  - create:
      pod: p
      labels: {app: a}
      spec:
        topologySpreadConstraints:
          - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a}}}
  - expect: {pod: p, is: unschedulable}
  - ${change}
  - expect: {pod: p, boundTo: n1}
