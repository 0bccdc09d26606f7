apiVersion: sched.test/v1
kind: Scenario
id: devices-pod-deleted-mid-allocation
title: A pod that is deleted while its allocation is on its way leaves the device free
requires: [devices]
k8s: ">=1.34"  # The claim controller of 1.33 can leave a deleted claim allocated, whatever the scheduler does.
controllers: [resourceclaim-controller]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#resourceclaims-templates
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  write-held: {hold: hold}
  reply-held: {hold: hold-reply}
steps:
  - create: {node: n1, devices: 1}
  - fault: {request: {verb: [update, patch], resource: resourceclaims/status}, do: "${hold}", times: 1}
  - create: {pod: p, claims: 1}
  - expect: {requests: {verb: [update, patch], resource: resourceclaims/status}}
  - create: {pod: next, claims: 1}
  - delete: [{pod: p}, {kind: ResourceClaim, name: p}]
  - release: all
  - expect: {pod: next, boundTo: n1}
