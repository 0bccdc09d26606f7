apiVersion: sched.test/v1
kind: Scenario
id: gang-too-large-holds-up-nobody
title: A gang that can never fit keeps no other work from the room that it can't use
requires: [gang-fit]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
cases:
  plain-pod: {work: {create: {pod: rival, cpu: 2}}, bound: [{pod: rival, is: bound}]}
  smaller-gang:
    work:
      - do: {create-gang: {gang: small, size: 2}}
      - do: [{create-gang-member: {pod: r1, gang: small, size: 2}}, {create-gang-member: {pod: r2, gang: small, size: 2}}]
    bound: [{pod: r1, is: bound}, {pod: r2, is: bound}]
steps:
  # In sum there is room for the gang, but only one of the nodes can hold a member.
  - create: [{node: n1, cpu: 2}, {node: n2, cpu: 750m}, {node: n3, cpu: 750m}]
  - do: {create-gang: {gang: g, size: 3, seconds: 3}}
  - do:
      - {create-gang-member: {pod: a, gang: g, size: 3, seconds: 3}}
      - {create-gang-member: {pod: b, gang: g, size: 3, seconds: 3}}
      - {create-gang-member: {pod: c, gang: g, size: 3, seconds: 3}}
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}, {pod: c, is: unbound}]
  - ${work}
  - expect: ${bound}
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}, {pod: c, is: unbound}]
