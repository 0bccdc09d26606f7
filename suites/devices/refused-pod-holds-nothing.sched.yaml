apiVersion: sched.test/v1
kind: Scenario
id: devices-refused-pod-holds-nothing
title: A pod that can't be placed takes none of the devices that it could have had
requires: [devices]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/
cases:
  too-little-cpu: {cpu: 2, claims: 1}
  second-claim-unmet: {cpu: 1, claims: [1, 1]}
steps:
  - create: {node: n1, cpu: 1, devices: 1}
  - create: {pod: refused, cpu: "${cpu}", claims: "${claims}"}
  - expect: {pod: refused, is: unschedulable}
  - create: {pod: p, claims: 1}
  - expect: {pod: p, boundTo: n1}
