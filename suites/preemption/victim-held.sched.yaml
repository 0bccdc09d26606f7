apiVersion: sched.test/v1
kind: Scenario
id: preemption-victim-held
title: A pod preempts one of lower priority that is held on its node
level: should
requires: [preemption, permit]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/
steps:
  - create: {node: n1, cpu: 4}
  - create: {pod: victim, cpu: 4, hold: true}
  - expect: {pod: victim, is: held}
  - create: {pod: p, cpu: 4, priority: 1000}
  - expect: {pod: p, boundTo: n1}
