apiVersion: sched.test/v1
kind: Scenario
id: gang-gated-member
title: Members wait while one of them is gated, and are bound when its gate goes
requires: [gang, gang-minimum]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1}
  - do: {create-gang: {gang: g, size: 2}}
  - do: {create-gang-member: {pod: a, gang: g, size: 2}}
  - do: {create-gang-member: {pod: b, gang: g, size: 2, spec: {schedulingGates: [name: sched.test/hold]}}}
  - stays: [{pod: a, is: unbound}, {pod: b, is: gated}]
  # Any gate that a webhook has added comes after this one.
  - patch: {pod: b, json: {op: remove, path: /spec/schedulingGates/0}}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}]
