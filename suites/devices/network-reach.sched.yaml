apiVersion: sched.test/v1
kind: Scenario
id: devices-network-reach
title: A claim with devices from two slices can be used only on the nodes that reach both
requires: [devices]
reference: https://pkg.go.dev/k8s.io/api/resource/v1#AllocationResult
steps:
  - create:
      - {node: both, labels: {rack: a, row: a}}
      - {node: rack-only, labels: {rack: a}}
      - {node: row-only, labels: {row: a}}
  - create:
      - {slice: rack, nodeSelector: {rack: a}, devices: 1}
      - {slice: row, nodeSelector: {row: a}, devices: 1}
  - create: {claim: shared, requests: 2}
  - create: {pod: first, claims: shared}
  - expect: {pod: first, boundTo: both}
  - patch: {node: both, merge: {spec: {unschedulable: true}}}
  - create: {pod: second, claims: shared}
  - expect: {pod: second, is: unschedulable}
