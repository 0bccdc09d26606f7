apiVersion: sched.test/v1
kind: Scenario
id: devices-shared-claim-node-full
title: A pod waits if the node of its shared claim is full, and the claim stays where it is
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ResourceClaimStatus
steps:
  - create: {node: n1, cpu: 1, devices: 1}
  - create: {claim: shared}
  - create: {pod: first, cpu: 1, claims: shared}
  - expect: {pod: first, boundTo: n1}
  - create: {node: n2, devices: 1}
  - create: {pod: p, cpu: 1, claims: shared}
  - expect: {pod: p, is: unschedulable}
  - stays: {kind: ResourceClaim, name: shared, match: {status: {allocation: {devices: {results: [pool: n1]}}}}}
