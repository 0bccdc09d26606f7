apiVersion: sched.test/v1
kind: Scenario
id: devices-republished-device-stays-taken
title: A device stays taken when its driver publishes it again
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ResourcePool
cases:
  new-generation: {before: []}
  driver-restarted: {before: [delete: {kind: ResourceSlice, name: n1}]}
steps:
  - create: {node: n1, devices: 1}
  - create: {pod: user, claims: 1}
  - expect: {pod: user, boundTo: n1}
  - ${before}
  - create: {slice: n1, nodeName: n1, generation: 2, devices: 1}
  - create: {pod: p, claims: 1}
  - expect: {pod: p, is: unschedulable}
