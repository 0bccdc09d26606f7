apiVersion: sched.test/v1
kind: Scenario
id: devices-withdrawn-device
title: A device that its driver has withdrawn is not allocated
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ResourceSlice
cases:
  slice-deleted: {change: [delete: {kind: ResourceSlice, name: n1}]}
  left-out: {change: [create: {slice: n1, nodeName: n1, generation: 2, devices: {attributes: {model: b}}}]}
steps:
  - create: {node: n1, devices: [attributes: {model: a}, attributes: {model: a}]}
  - create: {pod: first, claims: &model-a {requests: {selector: 'device.attributes["gpu.sched.test"].model == "a"'}}}
  - expect: {pod: first, boundTo: n1}
  - ${change}
  - create: {pod: p, claims: *model-a}
  - expect: {pod: p, is: unschedulable}
