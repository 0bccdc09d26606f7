apiVersion: sched.test/v1
kind: Scenario
id: devices-failed-bind-leaks-nothing
title: A pod whose binds failed leaves its device free when it is deleted
level: ${level}
requires: [devices]
k8s: ">=1.34"  # The claim controller of 1.33 can leave a deleted claim allocated, whatever the scheduler does.
controllers: [resourceclaim-controller]
reference:
  - https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#resourceclaims-templates
  - https://github.com/kubernetes/design-proposals-archive/blob/main/architecture/principles.md#control-logic
cases:
  claim-deleted-too: {level: must, also: [delete: {kind: ResourceClaim, name: p}]}
  # Nothing says how soon a claim that no pod has ever used must give up its devices.
  claim-kept: {level: should, also: []}
steps:
  - create: {node: n1, devices: 1}
  - fault: {request: bind, pod: p, do: fail, status: 504}
  - create: {pod: p, claims: 1}
  - expect: {requests: bind, pod: p}
  - stays: {pod: p}  # The scheduler has dealt with the error before it hears of the deletion.
  - delete: {pod: p}
  - ${also}
  - create: {pod: next, claims: 1}
  - expect: {pod: next, boundTo: n1}
