apiVersion: sched.test/v1
kind: Scenario
id: preemption-fewest-and-lowest
title: Only as many pods are preempted as are needed, and those of lowest priority
level: should
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/
steps:
  - create: {node: n1, cpu: 4}
  - create:
      - {pod: a-mid, cpu: 1, priority: 100, nodeName: n1}
      - {pod: "low-${i}", count: 2, cpu: 1, priority: 10, labels: {rank: low}, nodeName: n1}
      - {pod: z-mid, cpu: 1, priority: 100, nodeName: n1}
  - create: {pod: p, cpu: 2, priority: 1000}
  - expect: [{pod: p, boundTo: n1}, {pods: {rank: low}, is: gone}, {pods: {}, is: removed, count: 2}]
