apiVersion: sched.test/v1
kind: Scenario
id: devices-selector-error
title: A selector that can't be evaluated gets no device, and holds up no other pod
requires: [devices, proxy]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#CELDeviceSelector
steps:
  - create: {node: n1, devices: 2}
  - create: {pod: p, claims: {requests: {selector: 'device.attributes["gpu.sched.test"].model != "b"'}}}
  - stays: {pod: p, is: unbound}
  - create: {pod: other, claims: 1}
  - expect: {pod: other, boundTo: n1}
  - create: {slice: n1, nodeName: n1, generation: 2, devices: [attributes: {model: a}, attributes: {model: a}]}
  - expect: {pod: p, boundTo: n1}
