apiVersion: sched.test/v1
kind: Scenario
id: devices-first-available-wakes
title: A pod whose prioritized list can't be met is bound when its last entry can
requires: [devices, device-prioritized-lists, proxy]
k8s: ">=1.33"
reference: https://pkg.go.dev/k8s.io/api/resource/v1#DeviceRequest
steps:
  - create: {node: n1, devices: 1}
  - create: {pod: p, claims: {requests: {firstAvailable: [3, 2]}}}
  - expect: {pod: p, is: unschedulable}
  - create: {slice: more, nodeName: n1, devices: 1}
  - expect: {pod: p, boundTo: n1}
