apiVersion: sched.test/v1
kind: Scenario
id: devices-reply-lost-with-rival
title: A device whose allocation may have taken effect stays taken until that is known
level: should
requires: [devices]
reference: https://kubernetes.io/docs/reference/using-api/api-concepts/
steps:
  - create: [{node: n1, devices: 1}, {claim: first}, {claim: second}]
  - fault: {watch: resourceclaims, do: pause, optional: true}
  - fault: {request: {verb: [update, patch], resource: resourceclaims/status}, do: lose-reply, times: 1}
  - create: {pod: p, claims: first}
  - expect: {kind: ResourceClaim, name: first, match: {status: {allocation: {devices: {results: [device: d0]}}}}}
  - stays: {pod: p}  # The scheduler has dealt with the error.
  - create: {pod: rival, claims: second, priority: 1000}
  - stays: {kind: ResourceClaim, name: second, match: {status: {allocation: null}}}
