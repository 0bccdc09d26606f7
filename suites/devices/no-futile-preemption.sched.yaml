apiVersion: sched.test/v1
kind: Scenario
id: devices-no-futile-preemption
title: Nobody is preempted for a pod whose claim can't be met anyway
requires: [devices, preemption]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#preemption
steps:
  - create: {node: n1, cpu: 1, devices: 1}
  - create: {pod: spared, cpu: 1, priority: 10, nodeName: n1}
  - create: {pod: p, cpu: 1, priority: 1000, claims: 2}
  - expect: {pod: p, is: unschedulable}
  - stays: {pod: spared, match: {metadata: {deletionTimestamp: null}}}
