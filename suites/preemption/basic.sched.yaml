apiVersion: sched.test/v1
kind: Scenario
id: preemption-basic
title: A pod that finds no room gets that of a pod of lower priority
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/
cases:
  high-priority: {priority: 1000, victim: {}}
  system-critical: {priority: 2000000000, victim: {}}
  victim-of-another-scheduler: {priority: 1000, victim: {spec: {schedulerName: another}}}
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: victim, cpu: 4, priority: 10, nodeName: n1, merge: "${victim}"}
  - create: {pod: p, cpu: 4, priority: "${priority}"}
  - expect: [{pod: victim, is: gone}, {pod: p, boundTo: n1}]
