apiVersion: sched.test/v1
kind: Scenario
id: gang-second-run
title: Members that have gone do not count for those that follow them
requires: [gang, gang-minimum]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1, cpu: 2}
  - do: {create-gang: {gang: g, size: 2}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 2}}, {create-gang-member: {pod: b, gang: g, size: 2}}]
  - expect: [{pod: a, is: running}, {pod: b, is: running}]
  - delete: [pod: a, pod: b]
  - create: {pod: neighbour, cpu: 1}
  - expect: {pod: neighbour, is: bound}
  - do: [{create-gang-member: {pod: c, gang: g, size: 2}}, {create-gang-member: {pod: d, gang: g, size: 2}}]
  - stays: [{pod: c, is: unbound}, {pod: d, is: unbound}]
  - create: {node: n2, cpu: 1}
  - expect: [{pod: c, is: bound}, {pod: d, is: bound}]
