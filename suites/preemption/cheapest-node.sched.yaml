apiVersion: sched.test/v1
kind: Scenario
id: preemption-cheapest-node
title: Of several nodes, the one whose victim has the lowest priority is chosen
level: should
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/
steps:
  - create: {node: "n${i}", count: 5, cpu: 1}
  - create:
      - {pod: "mid-${i}", count: 4, cpu: 1, priority: 100, nodeName: "n${i}"}
      - {pod: low, cpu: 1, priority: 10, nodeName: n4}
  - create: {pod: p, cpu: 1, priority: 1000}
  - expect: [{pod: p, boundTo: n4}, {pods: {}, is: removed, count: 1}]
