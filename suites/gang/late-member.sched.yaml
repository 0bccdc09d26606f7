apiVersion: sched.test/v1
kind: Scenario
id: gang-late-member
title: Members wait for the last one, however much room there is
requires: [gang]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1}
  - do: {create-gang: {gang: g, size: 3}}
  - do: {create-gang-member: {pod: a, gang: g, size: 3}}
  - stays: {pod: a, is: unbound}
  - do: {create-gang-member: {pod: b, gang: g, size: 3}}
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
  - do: {create-gang-member: {pod: c, gang: g, size: 3}}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}, {pod: c, is: bound}]
