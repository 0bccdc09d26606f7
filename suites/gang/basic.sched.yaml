apiVersion: sched.test/v1
kind: Scenario
id: gang-basic
title: A gang with room for one of its two members waits, and is bound when both have room
requires: [gang-fit]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1, cpu: 1}
  - do: {create-gang: {gang: g, size: 2}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 2}}, {create-gang-member: {pod: b, gang: g, size: 2}}]
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
  - create: {node: n2, cpu: 1}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}]
