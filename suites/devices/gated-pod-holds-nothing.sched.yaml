apiVersion: sched.test/v1
kind: Scenario
id: devices-gated-pod-holds-nothing
title: A gated pod takes no device until its gate is removed
requires: [devices]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/
steps:
  - create: {node: n1, devices: 1}
  - create: {pod: p, claims: 1, gates: [sched.test/a]}
  - create: {slice: more, nodeName: n1, devices: 1}
  - stays: {kind: ResourceClaim, name: p, match: {status: {allocation: null}}}
  - patch: {pod: p, merge: {spec: {schedulingGates: null}}}
  - expect: {pod: p, boundTo: n1}
