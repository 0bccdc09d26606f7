apiVersion: sched.test/v1
kind: Scenario
id: devices-held-pod-keeps-its-device
title: A pod that waits at Permit keeps its device from other pods
requires: [devices, permit]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve
steps:
  - create: {node: n1, devices: 1}
  - create: {pod: p, claims: 1, hold: true}
  - expect: {pod: p, is: held}
  - create: {pod: rival, claims: 1}
  - expect: {pod: rival, is: unschedulable}
  - permit: {pod: p, do: allow}
  - expect: {pod: p, boundTo: n1}
