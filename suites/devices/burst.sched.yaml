apiVersion: sched.test/v1
kind: Scenario
id: devices-burst
title: Of 40 pods that wait together for 20 devices, 20 are bound
requires: [devices]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/
  - https://github.com/kubernetes/kubernetes/pull/136269
steps:
  - create: {node: "n${i}", count: 5, devices: 4}
  - create: {pod: "p${i}", count: 40, claims: 1}
  - expect: {pods: {}, is: bound, count: 20}
