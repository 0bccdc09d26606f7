apiVersion: sched.test/v1
kind: Scenario
id: devices-freed-in-gap
title: A pod is bound when a device became available while a watch was lost
requires: [devices, proxy]
localOnly: it does the work of the claim controller itself
reference:
  - https://kubernetes.io/docs/reference/using-api/api-concepts/#efficient-detection-of-changes
  - https://github.com/kubernetes/kubernetes/pull/140831
cases:
  claim-deallocated:
    watch: resourceclaims
    change: [&deallocate {patch: {kind: ResourceClaim, name: user, merge: {status: {allocation: null, reservedFor: null}}}}]
  claim-deleted:
    watch: resourceclaims
    change:
      - *deallocate
      - &unprotect {patch: {kind: ResourceClaim, name: user, merge: {metadata: {finalizers: null}}}}
      - &delete {delete: {kind: ResourceClaim, name: user}}
  claim-replaced: {watch: resourceclaims, change: [*deallocate, *unprotect, *delete, create: {claim: user}]}
  slice-published: {watch: resourceslices, change: [create: {slice: more, nodeName: n1, devices: {attributes: {model: a}}}]}
  class-widened: {watch: deviceclasses, change: [create: {deviceClass: wanted}]}
steps:
  - create: {node: n1, devices: [attributes: {model: a}, attributes: {model: b}]}
  - create: {deviceClass: wanted, selector: 'device.attributes["gpu.sched.test"].model == "a"'}
  - create: {pod: user, claims: {requests: {class: wanted}}}
  - expect: {pod: user, boundTo: n1}
  - delete: {pod: user}
  - create: [{deviceClass: gpu.sched.test}, {pod: p, claims: {requests: {class: wanted}}}]
  - expect: {pod: p, is: unschedulable}
  - fault: {watch: "${watch}", do: pause, as: gap}
  - ${change}
  - fault: {watch: "${watch}", do: expire}
  - release: gap
  - expect: {pod: p, boundTo: n1}
