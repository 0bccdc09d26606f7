apiVersion: sched.test/v1
kind: Scenario
id: devices-slice-deletion-wakes
title: A pod that asks for all devices is bound when the slice that stood in its way is deleted
requires: [devices, proxy]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ExactDeviceRequest
cases:
  incomplete-pool: {obstacle: [create: {slice: extra, nodeName: n1, slices: 2, devices: 1}]}
  device-in-use:
    obstacle:
      - create: {slice: extra, nodeName: n1, devices: {attributes: {extra: true}}}
      - create: {pod: user, claims: {requests: {selector: '"extra" in device.attributes["gpu.sched.test"]'}}}
      - expect: {pod: user, boundTo: n1}
steps:
  - create: {node: n1, devices: 1}
  - ${obstacle}
  - create: {pod: p, claims: {requests: All}}
  - stays: {pod: p, is: unbound}
  - delete: {kind: ResourceSlice, name: extra}
  - expect: {pod: p, boundTo: n1}
