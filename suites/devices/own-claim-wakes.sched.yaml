apiVersion: sched.test/v1
kind: Scenario
id: devices-own-claim-wakes
title: A pod is bound when its claim appears, or is replaced by one that can be met
requires: [devices, proxy]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#resourceclaims-templates
cases:
  created: {before: [], meanwhile: []}
  replaced: {before: [create: {claim: c, requests: 2}], meanwhile: [delete: {kind: ResourceClaim, name: c}]}
steps:
  # With the class in place, nothing but the claim changes later.
  - create: [{node: n1, devices: 1}, {deviceClass: gpu.sched.test}]
  - ${before}
  - create: {pod: p, claims: c}
  - stays: {pod: p, is: unbound}
  - ${meanwhile}
  - create: {claim: c}
  - expect: {pod: p, boundTo: n1}
