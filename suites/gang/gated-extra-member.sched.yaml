apiVersion: sched.test/v1
kind: Scenario
id: gang-gated-extra-member
title: A gated member beyond the minimum does not hold up the others
requires: [gang, gang-minimum]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1}
  - do: {create-gang: {gang: g, size: 2}}
  - do: {create-gang-member: {pod: extra, gang: g, size: 2, spec: {schedulingGates: [name: sched.test/hold]}}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 2}}, {create-gang-member: {pod: b, gang: g, size: 2}}]
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}, {pod: extra, is: gated}]
