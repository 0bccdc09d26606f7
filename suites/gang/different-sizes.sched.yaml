apiVersion: sched.test/v1
kind: Scenario
id: gang-different-sizes
title: Each member counts with its own size
requires: [gang]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
cases:
  large-first: {first: 4, second: 1}
  large-last: {first: 1, second: 4}
  one-without-requests: {first: 0, second: 4}
steps:
  - create: [{node: n1, cpu: 3}, {node: n2, cpu: 3}]
  - do: {create-gang: {gang: g, size: 2}}
  - do: {create-gang-member: {pod: a, gang: g, size: 2, cpu: "${first}"}}
  - do: {create-gang-member: {pod: b, gang: g, size: 2, cpu: "${second}"}}
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
  - create: {node: n3, cpu: 5}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}]
