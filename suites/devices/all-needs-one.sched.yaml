apiVersion: sched.test/v1
kind: Scenario
id: devices-all-needs-one
title: A request for all devices is not met by a node that has none
requires: [devices]
k8s: ">=1.33"
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ExactDeviceRequest
steps:
  - create: {node: n1}
  - create: {pod: p, claims: {requests: All}}
  - expect: {pod: p, is: unschedulable}
