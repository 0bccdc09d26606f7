apiVersion: sched.test/v1
kind: Scenario
id: devices-own-allocation-wakes
title: A pod is bound when somebody else allocates its claim
requires: [devices, proxy]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ResourceClaimStatus
steps:
  - create: {node: n1}
  - create: {pod: p, claims: 1}
  - expect: {pod: p, is: unschedulable}
  - patch:
      kind: ResourceClaim
      name: p
      merge: {status: {allocation: {devices: {results: [{request: r0, driver: gpu.sched.test, pool: far, device: d0}]}}}}
  - expect: {pod: p, boundTo: n1}
