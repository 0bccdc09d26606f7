apiVersion: sched.test/v1
kind: Scenario
id: quota-ended-in-gap
title: The quota of a pod that ended while the watch was lost goes to one waiting pod
requires: [quota, proxy]
reference: docs/batch.md#the-rules-for-queues
cases:
  deleted: {ends: {delete: {pod: first, grace: 0}}}
  succeeded: {ends: {patch: {pod: first, merge: {status: {phase: Succeeded}}}}}
steps:
  - create: {node: n1}
  - do: {create-queue: {queue: "${namespace}", cpu: 2000}}
  - create: [{pod: first, cpu: 1}, {pod: lasting, cpu: 1}]
  - expect: [{pod: first, is: running}, {pod: lasting, is: running}]
  - create: {pod: "next-${i}", count: 2, cpu: 1, labels: {turn: next}}
  - stays: {pods: {turn: next}, is: unbound}
  - fault: {watch: pods, do: pause, as: gap}
  - ${ends}
  - fault: {watch: pods, do: expire}
  - release: gap
  - expect: {pods: {turn: next}, is: bound, count: 1}
