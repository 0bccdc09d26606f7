apiVersion: sched.test/v1
kind: Scenario
id: devices-basic
title: A pod goes to the node that has a device, and the next pod finds none left
requires: [devices]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/
steps:
  - create: [{node: n1}, {node: n2, devices: 1}]
  - create: {pod: p, claims: 1}
  - expect:
      - {pod: p, boundTo: n2}
      - {kind: ResourceClaim, name: p, match: {status: {allocation: {devices: {results: [{pool: n2, device: d0}]}}}}}
  - create: {pod: next, claims: 1}
  - expect: {pod: next, is: unschedulable}
