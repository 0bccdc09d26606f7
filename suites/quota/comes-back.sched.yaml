apiVersion: sched.test/v1
kind: Scenario
id: quota-comes-back
title: The quota of a pod that has ended goes to one waiting pod
requires: [quota]
reference: docs/batch.md#the-rules-for-queues
cases:
  deleted: {ends: {delete: {pod: first}}}
  force-deleted: {ends: {delete: {pod: first, grace: 0}}}
  succeeded: {ends: {patch: {pod: first, merge: {status: {phase: Succeeded}}}}}
  failed: {ends: {patch: {pod: first, merge: {status: {phase: Failed}}}}}
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 1000}}
  - create: {pod: first, cpu: 1}
  - expect: {pod: first, is: running}
  - create: {pod: "next-${i}", count: 2, cpu: 1, labels: {turn: next}}
  - stays: {pods: {turn: next}, is: unbound}
  - ${ends}
  - expect: {pods: {turn: next}, is: bound, count: 1}
