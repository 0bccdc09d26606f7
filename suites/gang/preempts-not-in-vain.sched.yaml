apiVersion: sched.test/v1
kind: Scenario
id: gang-preempts-not-in-vain
title: Nobody is preempted for a gang that would still not be whole
requires: [gang, preemption]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
cases:
  room-for-one-member: {other: {do: {create-gang-member: {pod: b, gang: g, size: 2, cpu: 2, spec: {priorityClassName: "${namespace}"}}}}}
  member-fits-nowhere: {other: {do: {create-gang-member: {pod: b, gang: g, size: 2, cpu: 8, spec: {priorityClassName: "${namespace}"}}}}}
  member-missing: {other: []}
steps:
  - create: {node: n1, cpu: 2}
  # The victims are gangs of one, because a queueing controller preempts only what it has admitted.
  - do: [{create-gang: {gang: v1, size: 1}}, {create-gang: {gang: v2, size: 1}}]
  - do: [{create-gang-member: {pod: low1, gang: v1, size: 1}}, {create-gang-member: {pod: low2, gang: v2, size: 1}}]
  - expect: [{pod: low1, is: running}, {pod: low2, is: running}]
  - create: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: "${namespace}"}, value: 50}
  - do: {create-gang: {gang: g, size: 2}}
  - do: {set-gang-priority: {gang: g, priorityClass: "${namespace}"}}
  - do: {create-gang-member: {pod: a, gang: g, size: 2, cpu: 2, spec: {priorityClassName: "${namespace}"}}}
  - ${other}
  - stays: [{pods: {}, is: removed, count: 0}, {pod: a, is: unbound}]
