apiVersion: sched.test/v1
kind: Scenario
id: gang-next-gang-follows
title: A gang that waits for another's room is bound only when enough of that has gone
requires: [gang-fit]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
steps:
  - create: {node: n1, cpu: 2}
  - do: [{create-gang: {gang: x, size: 2}}, {create-gang: {gang: y, size: 2}}]
  - do: [{create-gang-member: {pod: x1, gang: x, size: 2}}, {create-gang-member: {pod: x2, gang: x, size: 2}}]
  - expect: [{pod: x1, is: running}, {pod: x2, is: running}]
  - do: [{create-gang-member: {pod: y1, gang: y, size: 2}}, {create-gang-member: {pod: y2, gang: y, size: 2}}]
  - patch: {pod: x1, merge: {status: {phase: Succeeded}}}
  - stays: [{pod: y1, is: unbound}, {pod: y2, is: unbound}]
  - patch: {pod: x2, merge: {status: {phase: Succeeded}}}
  - expect: [{pod: y1, is: bound}, {pod: y2, is: bound}]
