apiVersion: sched.test/v1
kind: Scenario
id: devices-configuration-scope
title: Configuration that names the entries of one list is not widened to the claim's other requests
requires: [devices, device-prioritized-lists]
k8s: ">=1.33"
reference:
  - https://pkg.go.dev/k8s.io/api/resource/v1#DeviceAllocationConfiguration
  - https://github.com/kubernetes/kubernetes/pull/139814
steps:
  - create: {node: n1, devices: 2}
  - create:
      pod: p
      claims:
        requests: [firstAvailable: [1, 2], 1]
        spec: {config: [{requests: [r0/s0, r0/s1], opaque: {driver: gpu.sched.test, parameters: {clock: high}}}]}
  - expect:
      - {pod: p, boundTo: n1}
      - {kind: ResourceClaim, name: p, match: {status: {allocation: {devices: {config: [requests: [r0/s0]]}}}}}
