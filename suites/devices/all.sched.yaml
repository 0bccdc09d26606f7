apiVersion: sched.test/v1
kind: Scenario
id: devices-all
title: A request for all devices takes each one that matches, and no other
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ExactDeviceRequest
steps:
  - create: {node: n1, devices: [attributes: {model: a}, attributes: {model: b}, attributes: {model: a}]}
  - create: {pod: p, claims: {requests: {count: All, selector: 'device.attributes["gpu.sched.test"].model == "a"'}}}
  - expect:
      - {pod: p, boundTo: n1}
      - {kind: ResourceClaim, name: p, match: {status: {allocation: {devices: {results: [device: d0, device: d2]}}}}}
  - create: {pod: next, claims: 1}
  - expect: {pod: next, boundTo: n1}
