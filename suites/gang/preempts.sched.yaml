apiVersion: sched.test/v1
kind: Scenario
id: gang-preempts
title: A gang of higher priority removes as many pods as it needs, and is bound
requires: [gang, preemption]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
cases:
  both-must-go: {cpu: 2, victims: 2}
  one-must-go: {cpu: 3, victims: 1}
steps:
  - create: {node: n1, cpu: "${cpu}"}
  # The victims are gangs of one, because a queueing controller preempts only what it has admitted.
  - do: [{create-gang: {gang: v1, size: 1}}, {create-gang: {gang: v2, size: 1}}]
  - do: [{create-gang-member: {pod: low1, gang: v1, size: 1}}, {create-gang-member: {pod: low2, gang: v2, size: 1}}]
  - expect: [{pod: low1, is: running}, {pod: low2, is: running}]
  - create: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: "${namespace}"}, value: 50}
  - do: {create-gang: {gang: g, size: 2}}
  - do: {set-gang-priority: {gang: g, priorityClass: "${namespace}"}}
  - do: {create-gang-member: {pod: a, gang: g, size: 2, spec: {priorityClassName: "${namespace}"}}}
  - do: {create-gang-member: {pod: b, gang: g, size: 2, spec: {priorityClassName: "${namespace}"}}}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}, {pods: {}, is: removed, count: "${victims}"}]
