apiVersion: sched.test/v1
kind: Scenario
id: devices-partitions
title: A card is allocated whole or in parts, and never both at once
requires: [devices, device-partitions, proxy]
# From 1.35, counters have a slice of their own.
k8s: ">=1.33, <1.35"
featureGates: {DRAPartitionableDevices: true}
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/#partitionable-devices
cases:
  whole-first:
    first: &whole {selector: 'device.attributes["gpu.sched.test"].whole'}
    second: &halves {count: 2, selector: '!device.attributes["gpu.sched.test"].whole'}
  halves-first: {first: *halves, second: *whole}
  all-halves-first: {first: {count: All, selector: '!device.attributes["gpu.sched.test"].whole'}, second: *whole}
steps:
  - create: {node: n1}
  - create:
      slice: card
      nodeName: n1
      merge: {spec: {sharedCounters: [{name: card, counters: {memory: {value: 8Gi}}}]}}
      devices:
        - {attributes: {whole: true}, merge: {consumesCounters: [{counterSet: card, counters: {memory: {value: 8Gi}}}]}}
        - &half {attributes: {whole: false}, merge: {consumesCounters: [{counterSet: card, counters: {memory: {value: 4Gi}}}]}}
        - *half
  - create: {pod: first, claims: {requests: "${first}"}}
  - expect: {pod: first, boundTo: n1}
  - create: {pod: second, claims: {requests: "${second}"}}
  - expect: {pod: second, is: unschedulable}
  - delete: {pod: first}
  - patch: {kind: ResourceClaim, name: first, merge: {status: {allocation: null, reservedFor: null}}}
  - expect: {pod: second, boundTo: n1}
