# A scheduler may take a gang's first members for its minimum.
apiVersion: sched.test/v1
kind: Scenario
id: gang-oversized-extra-member
title: A member beyond the minimum that fits nowhere does not hold up the others
level: should
requires: [gang, gang-minimum]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1, cpu: 2}
  - do: {create-gang: {gang: g, size: 2, seconds: 3}}
  - do: {create-gang-member: {pod: a, gang: g, size: 2, cpu: 4}}
  - do: [{create-gang-member: {pod: b, gang: g, size: 2}}, {create-gang-member: {pod: c, gang: g, size: 2}}]
  - expect: [{pod: b, is: bound}, {pod: c, is: bound}, {pod: a, is: unbound}]
