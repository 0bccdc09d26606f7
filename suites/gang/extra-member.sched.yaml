apiVersion: sched.test/v1
kind: Scenario
id: gang-extra-member
title: A gang is bound when its minimum fits, and a member beyond that is bound when there is room
requires: [gang-minimum]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
cases:
  room-comes-later: {early: {do: {create-gang-member: {pod: c, gang: g, size: 2}}}, late: []}
  member-comes-later: {early: [], late: {do: {create-gang-member: {pod: c, gang: g, size: 2}}}}
steps:
  - do: {create-gang: {gang: g, size: 2}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 2}}, {create-gang-member: {pod: b, gang: g, size: 2}}]
  - ${early}
  - create: {node: n1, cpu: 2}
  - expect: {pods: {}, match: {metadata: {name: {$regex: "^[abc]$"}}}, is: bound, count: 2}
  - ${late}
  - create: {node: n2, cpu: 1}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}, {pod: c, is: bound}]
