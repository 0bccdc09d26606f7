apiVersion: sched.test/v1
kind: Scenario
id: devices-capacity-mid-allocation
title: A share of a device counts exactly once while its allocation is on its way
requires: [devices, device-capacity]
k8s: ">=1.34"
featureGates: {DRAConsumableCapacity: true}
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#consumable-capacity
cases:
  write-held: {hold: hold}
  reply-held: {hold: hold-reply}
steps:
  - create: {node: n1, devices: {capacity: {bandwidth: 10G}, merge: {allowMultipleAllocations: true}}}
  - fault: {request: {verb: [update, patch], resource: resourceclaims/status}, do: "${hold}", times: 1}
  - create: {pod: first, claims: &share {requests: {merge: {capacity: {requests: {bandwidth: 4G}}}}}}
  - expect: {requests: {verb: [update, patch], resource: resourceclaims/status}}
  - create: {pod: "next${i}", count: 2, labels: {app: next}, claims: *share}
  - stays: {pods: {app: next}, is: bound, count: {max: 1}}
  - release: all
  - expect: {pods: {}, is: bound, count: 2}
