apiVersion: sched.test/v1
kind: Scenario
id: devices-extended-resource-wakes
title: A pod that asks for an extended resource is bound once it has both a class and a device
requires: [devices, device-extended-resources, proxy]
k8s: ">=1.34"
featureGates: {DRAExtendedResource: true}
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#extended-resource
cases:
  class-last:
    first: &slice {slice: n1, nodeName: n1, devices: 1}
    second: &class {deviceClass: card, spec: {extendedResourceName: sched.test/card}}
  slice-last: {first: *class, second: *slice}
steps:
  - create: [{node: n1}, "${first}"]
  - create: {pod: p, resources: {sched.test/card: 1}}
  - expect: {pod: p, is: unschedulable}
  - create: ${second}
  - expect: {pod: p, boundTo: n1}
