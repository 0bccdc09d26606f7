apiVersion: sched.test/v1
kind: Scenario
id: permit-gang-missing-group
title: A member of a gang that does not exist waits, keeps no room, and is bound when the gang appears
requires: [gang]
reference: https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1, cpu: 1}
  - do: {create-gang-member: {pod: a, gang: g, size: 1}}
  - stays: {pod: a, is: unbound}
  - create: {pod: rival, cpu: 1}
  - expect: {pod: rival, boundTo: n1}
  - delete: {pod: rival, grace: 0}
  - stays: {pod: a, is: unbound}
  - do: {create-gang: {gang: g, size: 1, seconds: 2}}
  - expect: {pod: a, boundTo: n1}
