apiVersion: sched.test/v1
kind: Scenario
id: gang-large-one-short
title: A gang of twelve with room for eleven binds none
requires: [gang-fit]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: [{node: n1, cpu: 6}, {node: n2, cpu: 5}]
  - do: {create-gang: {gang: g, size: 12}}
  - do:
      - {create-gang-member: {pod: m0, gang: g, size: 12}}
      - {create-gang-member: {pod: m1, gang: g, size: 12}}
      - {create-gang-member: {pod: m2, gang: g, size: 12}}
      - {create-gang-member: {pod: m3, gang: g, size: 12}}
      - {create-gang-member: {pod: m4, gang: g, size: 12}}
      - {create-gang-member: {pod: m5, gang: g, size: 12}}
      - {create-gang-member: {pod: m6, gang: g, size: 12}}
      - {create-gang-member: {pod: m7, gang: g, size: 12}}
      - {create-gang-member: {pod: m8, gang: g, size: 12}}
      - {create-gang-member: {pod: m9, gang: g, size: 12}}
      - {create-gang-member: {pod: m10, gang: g, size: 12}}
      - {create-gang-member: {pod: m11, gang: g, size: 12}}
  - stays: {pods: {}, match: {metadata: {name: {$regex: '^m\d+$'}}}, is: bound, count: 0}
  - create: {node: n3, cpu: 1}
  - expect: {pods: {}, match: {metadata: {name: {$regex: '^m\d+$'}}}, is: bound, count: 12}
