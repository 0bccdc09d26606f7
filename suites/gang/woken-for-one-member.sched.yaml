apiVersion: sched.test/v1
kind: Scenario
id: gang-woken-for-one-member
title: A gang waits for the one member that needs a certain node, and is bound when a node gets that label
requires: [gang]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: [{node: n1}, {node: n2}]
  - do: {create-gang: {gang: g, size: 2}}
  - do: {create-gang-member: {pod: a, gang: g, size: 2}}
  - do: {create-gang-member: {pod: b, gang: g, size: 2, spec: {nodeSelector: {disk: ssd}}}}
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
  - patch: {node: n2, merge: {metadata: {labels: {disk: ssd}}}}
  - expect: [{pod: a, is: bound}, {pod: b, boundTo: n2}]
