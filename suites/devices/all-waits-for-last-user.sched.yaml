apiVersion: sched.test/v1
kind: Scenario
id: devices-all-waits-for-last-user
title: A request for all devices waits while one of them is in use
requires: [devices, proxy]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ExactDeviceRequest
steps:
  - create: {node: n1, devices: 3}
  - create: {pod: user, claims: 1}
  - expect: {pod: user, boundTo: n1}
  - create: {pod: p, claims: {requests: All}}
  - expect: {pod: p, is: unschedulable}
  - delete: {pod: user}
  - patch: {kind: ResourceClaim, name: user, merge: {status: {allocation: null, reservedFor: null}}}
  - expect: {pod: p, boundTo: n1}
