apiVersion: sched.test/v1
kind: Scenario
id: gang-incomplete-holds-up-nobody
title: A gang that lacks a member keeps no other pod from its room for good
requires: [gang]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1, cpu: 2}
  - do: {create-gang: {gang: g, size: 3, seconds: 3}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 3}}, {create-gang-member: {pod: b, gang: g, size: 3}}]
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
  - create: {pod: rival, cpu: 2}
  - expect: {pod: rival, is: bound}
