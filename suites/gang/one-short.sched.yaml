apiVersion: sched.test/v1
kind: Scenario
id: gang-one-short
title: No member is bound while a single one has no room
requires: [gang-fit]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
cases:
  too-little-cpu: {nodes: [{node: n1, cpu: 5}]}
  room-in-pieces: {nodes: [{node: n1, cpu: 3}, {node: n2, cpu: 3}, {node: n3, cpu: 1}]}
  too-few-pod-slots: {nodes: [{node: n1, pods: 2}]}
steps:
  - create: ${nodes}
  - do: {create-gang: {gang: g, size: 3}}
  - do:
      - {create-gang-member: {pod: a, gang: g, size: 3, cpu: 2}}
      - {create-gang-member: {pod: b, gang: g, size: 3, cpu: 2}}
      - {create-gang-member: {pod: c, gang: g, size: 3, cpu: 2}}
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}, {pod: c, is: unbound}]
  - create: {node: roomy}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}, {pod: c, is: bound}]
