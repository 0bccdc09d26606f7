apiVersion: sched.test/v1
kind: Scenario
id: gang-woken-by-node
title: A refused gang is bound after each change to a node that lets it fit
requires: [gang-fit]
reference:
  - docs/batch.md#the-rules-for-gangs
  - https://kubernetes.io/docs/concepts/scheduling-eviction/gang-scheduling/
cases:
  grows: {before: {status: {allocatable: {cpu: 500m}}}, change: {status: {allocatable: {cpu: 1}}}}
  uncordoned: {before: {spec: {unschedulable: true}}, change: {spec: {unschedulable: false}}}
  taint-lifted: {before: {spec: {taints: [{key: closed, effect: NoSchedule}]}}, change: {spec: {taints: null}}}
steps:
  - create: [{node: n1, cpu: 1}, {node: n2, cpu: 1, merge: "${before}"}]
  - do: {create-gang: {gang: g, size: 2}}
  - do: [{create-gang-member: {pod: a, gang: g, size: 2}}, {create-gang-member: {pod: b, gang: g, size: 2}}]
  - stays: [{pod: a, is: unbound}, {pod: b, is: unbound}]
  - patch: {node: n2, merge: "${change}"}
  - expect: [{pod: a, is: bound}, {pod: b, is: bound}]
