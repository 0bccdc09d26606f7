apiVersion: sched.test/v1
kind: Scenario
id: gang-deleted-member
title: A member that is deleted while the gang waits no longer counts
requires: [gang, gang-minimum]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
cases:
  gone: {deletion: {delete: {pod: b}}}
  terminating: {deletion: [patch: {pod: b, merge: {metadata: {finalizers: [sched.test/keep]}}}, delete: {pod: b}]}
steps:
  - create: {node: n1, cpu: 1}
  - do: {create-gang: {gang: g, size: 2}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 2}}, {create-gang-member: {pod: b, gang: g, size: 2}}]
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
  - ${deletion}
  - stays: {pod: a, is: unbound}
  - create: {node: n2}
  - stays: {pod: a, is: unbound}
  - do: {create-gang-member: {pod: c, gang: g, size: 2}}
  - expect: [{pod: a, is: bound}, {pod: c, is: bound}]
