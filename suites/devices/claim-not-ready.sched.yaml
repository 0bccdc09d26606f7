apiVersion: sched.test/v1
kind: Scenario
id: devices-claim-not-ready
title: A pod is not bound while its claim can't be used
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/core/v1#PodResourceClaim
cases:
  missing: {before: []}
  in-another-namespace: {before: [create: {namespace: other}, create: {claim: c, namespace: other}]}
  being-deleted:
    before:
      - create: {claim: c, merge: {metadata: {finalizers: [sched.test/keep]}}}
      - delete: {kind: ResourceClaim, name: c}
steps:
  - create: {node: n1, devices: 1}
  - ${before}
  - create: {pod: p, claims: c}
  - stays: {pod: p, is: unbound}
  - create: {pod: other, claims: 1}
  - expect: {pod: other, boundTo: n1}
