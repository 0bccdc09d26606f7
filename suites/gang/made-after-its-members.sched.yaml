apiVersion: sched.test/v1
kind: Scenario
id: gang-made-after-its-members
title: Members that come before their gang are bound when it appears
requires: [gang]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1}
  - do: [{create-gang-member: {pod: a, gang: g, size: 2}}, {create-gang-member: {pod: b, gang: g, size: 2}}]
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
  - do: {create-gang: {gang: g, size: 2}}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}]
