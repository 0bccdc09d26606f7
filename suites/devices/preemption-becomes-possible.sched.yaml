apiVersion: sched.test/v1
kind: Scenario
id: devices-preemption-becomes-possible
title: A pod that needs both room and a device preempts once the device is published
requires: [devices, preemption, proxy]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
steps:
  - create: {node: n1, cpu: 1}
  - create: {pod: victim, cpu: 1, priority: 10, nodeName: n1}
  - create: {pod: p, cpu: 1, priority: 1000, claims: 1}
  - expect: {pod: p, is: unschedulable}
  - create: {slice: n1, nodeName: n1, devices: 1}
  - expect: [{pod: victim, is: gone}, {pod: p, boundTo: n1}]
