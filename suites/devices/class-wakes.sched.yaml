apiVersion: sched.test/v1
kind: Scenario
id: devices-class-wakes
title: A pod is bound when its device class comes to select a device
requires: [devices, proxy]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#deviceclass
cases:
  created: {before: [], meanwhile: []}
  widened:
    before: [create: &narrow {deviceClass: late, selector: 'device.attributes["gpu.sched.test"].model == "b"'}]
    meanwhile: []
  replaced: {before: [create: *narrow], meanwhile: [delete: {kind: DeviceClass, name: late}]}
steps:
  - create: {node: n1, devices: {attributes: {model: a}}}
  - ${before}
  - create: {pod: p, claims: {requests: {class: late}}}
  - expect: {pod: p, is: unschedulable}
  - ${meanwhile}
  - create: {deviceClass: late}
  - expect: {pod: p, boundTo: n1}
