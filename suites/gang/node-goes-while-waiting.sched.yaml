apiVersion: sched.test/v1
kind: Scenario
id: gang-node-goes-while-waiting
title: Room on a node that has been deleted no longer counts towards a gang
requires: [gang-fit]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: gone, cpu: 1}
  - do: {create-gang: {gang: g, size: 2}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 2}}, {create-gang-member: {pod: b, gang: g, size: 2}}]
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
  - delete: {node: gone}
  - create: {node: n1, cpu: 1}
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
  - create: {node: n2, cpu: 1}
  - expect: [{pod: a, boundTo: [n1, n2]}, {pod: b, boundTo: [n1, n2]}]
