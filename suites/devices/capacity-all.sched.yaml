apiVersion: sched.test/v1
kind: Scenario
id: devices-capacity-all
title: A request for all devices is not met while one of them has too little capacity left
requires: [devices, device-capacity]
k8s: ">=1.34"
featureGates: {DRAConsumableCapacity: true}
reference:
  - https://pkg.go.dev/k8s.io/api/resource/v1#ExactDeviceRequest
  - https://github.com/kubernetes/kubernetes/pull/140769
steps:
  - create: {node: n1, devices: [&link {capacity: {bandwidth: 10G}, merge: {allowMultipleAllocations: true}}, *link]}
  - create: {pod: user, claims: {requests: {merge: &most {capacity: {requests: {bandwidth: 8G}}}}}}
  - expect: {pod: user, boundTo: n1}
  - create: {pod: p, claims: {requests: {count: All, merge: *most}}}
  - expect: {pod: p, is: unschedulable}
