apiVersion: sched.test/v1
kind: Scenario
id: gang-replacement
title: The replacement of a deleted member is bound, because the running members count
requires: [gang]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
cases:
  same-process: {meanwhile: []}
  after-restart: {meanwhile: {restart: scheduler}}
steps:
  - create: {node: n1, cpu: 2}
  - do: {create-gang: {gang: g, size: 2}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 2}}, {create-gang-member: {pod: b, gang: g, size: 2}}]
  - expect: [{pod: a, is: running}, {pod: b, is: running}]
  - ${meanwhile}
  - delete: {pod: b}
  - expect: {pod: b, is: removed}
  - do: {create-gang-member: {pod: c, gang: g, size: 2}}
  - expect: {pod: c, is: bound}
