apiVersion: sched.test/v1
kind: Scenario
id: devices-all-waits-for-whole-pool
title: A request for all devices waits until the pool's last slice is published
requires: [devices, proxy]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ResourcePool
steps:
  - create: {node: n1}
  - create: {slice: first, nodeName: n1, pool: both, slices: 2, devices: {name: a}}
  - create: {pod: p, claims: {requests: All}}
  - stays: {pod: p, is: unbound}
  - create: {slice: second, nodeName: n1, pool: both, slices: 2, devices: {name: b}}
  - expect:
      - {pod: p, boundTo: n1}
      - {kind: ResourceClaim, name: p, match: {status: {allocation: {devices: {results: [device: a, device: b]}}}}}
