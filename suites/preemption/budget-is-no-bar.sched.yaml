apiVersion: sched.test/v1
kind: Scenario
id: preemption-budget-is-no-bar
title: A guarded pod is preempted when there is no other
level: should
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/
steps:
  - create: {node: n1, cpu: 4}
  - create:
      - {pod: covered, cpu: 4, labels: {app: a}, nodeName: n1}
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: guard}
        spec: {minAvailable: 1, selector: {matchLabels: {app: a}}}
        status: {observedGeneration: 1, disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: {pod: p, boundTo: n1}
