apiVersion: sched.test/v1
kind: Scenario
id: devices-capacity-is-shared
title: Claims share a device up to its capacity, and a freed share wakes the next
requires: [devices, device-capacity, proxy]
k8s: ">=1.34"
featureGates: {DRAConsumableCapacity: true}
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#consumable-capacity
steps:
  - create: {node: n1, devices: {capacity: {bandwidth: 10G}, merge: {allowMultipleAllocations: true}}}
  - create: {pod: "user${i}", count: 2, claims: &share {requests: {merge: {capacity: {requests: {bandwidth: 4G}}}}}}
  - expect: {pods: {}, boundTo: n1, count: 2}
  - create: {pod: p, claims: *share}
  - expect: {pod: p, is: unschedulable}
  - delete: {pod: user0}
  - patch: {kind: ResourceClaim, name: user0, merge: {status: {allocation: null, reservedFor: null}}}
  - expect: {pod: p, boundTo: n1}
