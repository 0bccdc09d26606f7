apiVersion: sched.test/v1
kind: Scenario
id: preemption-basic
title: A pod that finds no room gets that of a pod of lower priority
level: ${level}
requires: [preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
cases:
  high-priority: {level: must, priority: 1000, victim: {}}
  system-critical: {level: must, priority: 2000000000, victim: {}}
  # A scheduler may preempt only the pods that it manages.
  victim-of-another-scheduler: {level: should, priority: 1000, victim: {spec: {schedulerName: another}}}
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: victim, cpu: 4, priority: 10, nodeName: n1, merge: "${victim}"}
  - create: {pod: p, cpu: 4, priority: "${priority}"}
  - expect: [{pod: victim, is: gone}, {pod: p, boundTo: n1}]
