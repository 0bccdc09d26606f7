apiVersion: sched.test/v1
kind: Scenario
id: devices-shared-claim-mid-allocation
title: A pod that arrives while its shared claim is being allocated is bound afterwards
requires: [devices]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#resourceclaims-templates
cases:
  write-held: {hold: hold}
  reply-held: {hold: hold-reply}
steps:
  - create: {node: n1, devices: 1}
  - create: {claim: shared}
  - fault: {request: {verb: [update, patch], resource: resourceclaims/status}, do: "${hold}", times: 1}
  - create: {pod: first, claims: shared}
  - expect: {requests: {verb: [update, patch], resource: resourceclaims/status}}
  - create: {pod: second, claims: shared}
  - stays: {pod: second}  # The scheduler has dealt with it before the write ends.
  - release: all
  - expect: {pods: {}, boundTo: n1, count: 2}
