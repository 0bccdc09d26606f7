# No scheduler promises to find every packing.
apiVersion: sched.test/v1
kind: Scenario
id: gang-only-one-packing
title: A gang is bound although its small member would prefer the only node that holds the large one
level: should
requires: [gang]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: [{node: large, cpu: 4}, {node: small, cpu: 1}]
  - do: {create-gang: {gang: g, size: 2, seconds: 3}}
  - do: {create-gang-member: {pod: a, gang: g, size: 2, cpu: 1}}
  - do: {create-gang-member: {pod: b, gang: g, size: 2, cpu: 4}}
  - expect: [{pod: a, boundTo: small}, {pod: b, boundTo: large}]
