apiVersion: sched.test/v1
kind: Scenario
id: devices-empty-claim
title: A claim that asks for no device is allocated, and its pod is bound
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#DeviceClaim
steps:
  - create: {node: n1}
  - create: {pod: p, claims: {requests: []}}
  - expect: {pod: p, boundTo: n1}
