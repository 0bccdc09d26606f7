apiVersion: sched.test/v1
kind: Scenario
id: devices-reservation-retried
title: A pod that joins a shared claim is bound after its reservation has gone wrong
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#ResourceClaimStatus
cases:
  fails: {do: fail}
  reply-lost: {do: lose-reply}
steps:
  - create: [{node: n1, devices: 1}, {claim: shared}]
  - create: {pod: first, claims: shared}
  - expect: {pod: first, boundTo: n1, as: first}
  - fault: {request: {verb: [update, patch], resource: resourceclaims/status}, do: "${do}", times: 1}
  - create: {pod: p, claims: shared}
  - expect:
      - {pod: p, boundTo: n1}
      - {kind: ResourceClaim, name: shared, match: {status: {reservedFor: [name: first, name: p]}}}
