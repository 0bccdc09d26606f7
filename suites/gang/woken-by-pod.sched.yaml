apiVersion: sched.test/v1
kind: Scenario
id: gang-woken-by-pod
title: A refused gang is bound when another pod leaves the room that it lacked
requires: [gang-fit]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
cases:
  deleted: {leaves: {delete: {pod: blocker}}}
  succeeded: {leaves: {patch: {pod: blocker, merge: {status: {phase: Succeeded}}}}}
  failed: {leaves: {patch: {pod: blocker, merge: {status: {phase: Failed}}}}}
steps:
  - create: {node: n1, cpu: 2}
  # A queueing controller may look only now and then at pods that it has not admitted, so this is a gang of one.
  - do: [{create-gang: {gang: first, size: 1}}, {create-gang-member: {pod: blocker, gang: first, size: 1}}]
  - expect: {pod: blocker, is: running}
  - do: {create-gang: {gang: g, size: 2}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 2}}, {create-gang-member: {pod: b, gang: g, size: 2}}]
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
  - ${leaves}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}]
