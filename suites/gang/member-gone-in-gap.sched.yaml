apiVersion: sched.test/v1
kind: Scenario
id: gang-member-gone-in-gap
title: A member that was deleted while the watch was lost no longer counts
requires: [gang, gang-minimum, proxy]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1, cpu: 3}
  - do: {create-gang: {gang: g, size: 3}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 3}}, {create-gang-member: {pod: b, gang: g, size: 3}}]
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
  - fault: {watch: pods, do: pause, as: gap}
  - delete: {pod: b, grace: 0}
  - create: {pod: probe}
  - fault: {watch: pods, do: expire}
  - release: gap
  # The probe's bind shows that the new list has been applied.
  - expect: {pod: probe, is: bound}
  - do: {create-gang-member: {pod: c, gang: g, size: 3}}
  - stays: [{pod: a, is: unbound}, {pod: c, is: unbound}]
  - do: {create-gang-member: {pod: d, gang: g, size: 3}}
  - expect: [{pod: a, is: bound}, {pod: c, is: bound}, {pod: d, is: bound}]
