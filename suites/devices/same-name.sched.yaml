apiVersion: sched.test/v1
kind: Scenario
id: devices-same-name
title: Devices of the same name are different devices if their pools or drivers differ
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#DeviceRequestAllocationResult
cases:
  other-pool: {pool: second, driver: gpu.sched.test}
  other-driver: {pool: n1, driver: nic.sched.test}
steps:
  - create: {node: n1, devices: 1}
  - create: {pod: first, claims: 1}
  - expect: {pod: first, boundTo: n1}
  - create:
      - {deviceClass: second, driver: "${driver}"}
      - {slice: second, nodeName: n1, pool: "${pool}", driver: "${driver}", devices: 1}
  - create: {pod: second, claims: {requests: {class: second}}}
  - expect: {pod: second, boundTo: n1}
