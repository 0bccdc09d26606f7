apiVersion: sched.test/v1
kind: Scenario
id: gang-foreign-member
title: A member that names another scheduler is left to it, and does not complete the gang meanwhile
requires: [gang, gang-minimum]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/tasks/extend-kubernetes/configure-multiple-schedulers/#specify-schedulers-for-pods
steps:
  - create: {node: n1}
  - do: {create-gang: {gang: g, size: 2}}
  - do: {create-gang-member: {pod: theirs, gang: g, size: 2, spec: {schedulerName: nobody}}}
  - do: {create-gang-member: {pod: a, gang: g, size: 2}}
  - stays: [{pod: theirs, is: unbound}, {pod: a, is: unbound}]
  - do: {create-gang-member: {pod: b, gang: g, size: 2}}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}, {pod: theirs, is: unbound}]
