apiVersion: sched.test/v1
kind: Scenario
id: gang-other-gangs-members
title: The members of one gang do not make up the number of another
requires: [gang]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1}
  - do: [{create-gang: {gang: x, size: 2}}, {create-gang: {gang: y, size: 2}}]
  - do: [{create-gang-member: {pod: x1, gang: x, size: 2}}, {create-gang-member: {pod: y1, gang: y, size: 2}}]
  - stays: [{pod: x1, is: unbound}, {pod: y1, is: unbound}]
  - do: {create-gang-member: {pod: y2, gang: y, size: 2}}
  - expect: [{pod: y1, is: bound}, {pod: y2, is: bound}]
  - stays: {pod: x1, is: unbound}
