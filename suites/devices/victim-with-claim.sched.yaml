apiVersion: sched.test/v1
kind: Scenario
id: devices-victim-with-claim
title: A pod that has a claim can be preempted for its room
requires: [devices, preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
steps:
  - create: {node: n1, cpu: 1, devices: 1}
  - create: {pod: victim, cpu: 1, priority: 10, claims: 1}
  - expect: {pod: victim, boundTo: n1}
  - create: {pod: p, cpu: 1, priority: 1000}
  - expect: [{pod: victim, is: gone}, {pod: p, boundTo: n1}]
