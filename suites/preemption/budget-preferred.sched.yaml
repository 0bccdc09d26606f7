apiVersion: sched.test/v1
kind: Scenario
id: preemption-budget-preferred
title: A pod that no disruption budget guards is preempted before a lesser one that is guarded
# Budgets are honoured only as far as possible.
level: should
requires: [preemption]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/
  - https://github.com/kubernetes/kubernetes/pull/141785
cases:
  by-label: {selector: {matchLabels: {app: a}}}
  empty-selector: {selector: {}}
steps:
  - create: [{node: n1, cpu: 4}, {node: n2, cpu: 4}, {namespace: other}]
  - create:
      - {pod: covered, cpu: 4, labels: {app: a}, nodeName: n1}
      - {pod: free, namespace: other, cpu: 4, priority: 100, labels: {app: a}, nodeName: n2}
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: guard}
        spec: {minAvailable: 1, selector: "${selector}"}
        status: {observedGeneration: 1, disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: {pod: p, boundTo: n2}
