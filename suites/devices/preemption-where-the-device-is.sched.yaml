apiVersion: sched.test/v1
kind: Scenario
id: devices-preemption-where-the-device-is
title: A pod with a claim preempts for room only on the node that has a device for it
requires: [devices, preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
steps:
  - create: [{node: bare, cpu: 1}, {node: equipped, cpu: 1, devices: 1}]
  - create:
      - {pod: cheaper, cpu: 1, priority: 10, nodeName: bare}
      - {pod: victim, cpu: 1, priority: 20, nodeName: equipped}
  - create: {pod: p, cpu: 1, priority: 1000, claims: 1}
  - expect: [{pod: victim, is: gone}, {pod: p, boundTo: equipped}]
  - stays: {pod: cheaper, match: {metadata: {deletionTimestamp: null}}}
