apiVersion: sched.test/v1
kind: Scenario
id: placement-priority-order
title: Of two waiting pods, the one of higher priority gets the only place, though it is younger
requires: [priority]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#effect-of-pod-priority-on-scheduling-order
steps:
  - create: {node: n1, cpu: 1}
  - stop: scheduler
  - create: [{pod: a-low, cpu: 1, priority: 10}, {pod: b-high, cpu: 1, priority: 1000}]
  - start: scheduler
  - expect: [{pod: b-high, boundTo: n1}, {requests: bind, pod: a-low, count: 0}]
