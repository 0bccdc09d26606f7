apiVersion: sched.test/v1
kind: Scenario
id: devices-shared-claim-outlives-rejection
title: A pod is bound when the held pod with which it shares a claim is rejected
requires: [devices, permit, proxy]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/scheduling-framework/#reserve
steps:
  - create: [{node: n1, devices: 1}, {claim: shared}]
  - create: {pod: first, claims: shared, hold: true}
  - expect: {pod: first, is: held}
  - patch: {node: n1, merge: {spec: {taints: [{key: rivals-only, effect: NoSchedule}]}}}
  - create: {pod: p, claims: shared, spec: {tolerations: [{key: rivals-only, operator: Exists}]}}
  - stays: {pod: p}  # It may be bound at once, or wait for the first pod's allocation.
  - permit: {pod: first, do: reject}
  - expect: {pod: p, boundTo: n1}
  - create: {pod: rival, claims: 1, spec: {tolerations: [{key: rivals-only, operator: Exists}]}}
  - expect: {pod: rival, is: unschedulable}
