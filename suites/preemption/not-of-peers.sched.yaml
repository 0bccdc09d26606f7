apiVersion: sched.test/v1
kind: Scenario
id: preemption-not-of-peers
title: A pod preempts none of its own priority or higher
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#pods-are-preempted-unnecessarily
cases:
  equal: {priority: 1000}
  higher: {priority: 1001}
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: occupant, cpu: 4, priority: "${priority}", nodeName: n1}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: [{pod: p, is: unschedulable}, {pods: {}, is: removed, count: 0}]
  - delete: {pod: occupant}
  - expect: {pod: p, boundTo: n1}
