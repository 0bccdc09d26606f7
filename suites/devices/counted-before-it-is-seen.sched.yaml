apiVersion: sched.test/v1
kind: Scenario
id: devices-counted-before-it-is-seen
title: A device counts as taken before the watch shows its allocation
requires: [devices]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve
steps:
  - create: [{node: n1, devices: 1}, {claim: first}, {claim: second}]
  - fault: {watch: resourceclaims, do: pause, optional: true}
  - create: {pod: p, claims: first}
  - expect: {kind: ResourceClaim, name: first, match: {status: {allocation: {devices: {results: [device: d0]}}}}}
  - create: {pod: rival, claims: second}
  - stays: {pod: rival, is: unbound}
  - release: all
  - expect: {pod: p, boundTo: n1}
